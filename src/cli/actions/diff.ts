import { UsageError } from "../../record/failure.ts";

export function diff(
  _flags: { json?: boolean; session?: string; directory?: string },
  _first: string,
  _second: string,
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
