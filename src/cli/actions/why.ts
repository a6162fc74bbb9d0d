import { UsageError } from "../../record/failure.ts";

export function why(
  _flags: { run?: string; json?: boolean; session?: string; directory?: string },
  _claim?: string,
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
