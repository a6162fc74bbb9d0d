import { UsageError } from "../../record/failure.ts";

export function exportSession(
  _flags: {
    format?: "html" | "md" | "json";
    out?: string;
    noRedact?: boolean;
    session?: string;
    directory?: string;
  },
  _target?: string,
): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
