import { UsageError } from "../../record/failure.ts";

export function prune(
  _flags: { olderThan?: string; yes?: boolean; json?: boolean; session?: string; directory?: string },
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
