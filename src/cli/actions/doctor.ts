import { UsageError } from "../../record/failure.ts";

export function doctor(_flags: { json?: boolean; trust?: boolean; directory?: string }): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
