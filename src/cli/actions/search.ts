import { UsageError } from "../../record/failure.ts";

export function search(
  _flags: { json?: boolean; session?: string; directory?: string },
  ..._words: string[]
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
