import { UsageError } from "../../record/failure.ts";

export function replay(
  _flags: {
    offline?: boolean;
    model?: string;
    trust?: boolean;
    json?: boolean;
    session?: string;
    directory?: string;
  },
  _reference?: string,
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
