import { UsageError } from "../../record/failure.ts";

export function trust(_flags: { yes?: boolean; directory?: string }): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
