import { UsageError } from "../../record/failure.ts";
import type { Thread } from "../../record/run.ts";
import type { Project } from "../project.ts";

export function sendSpans(_project: Project, _thread: Thread, _flags: { noRedact?: boolean }): Promise<void> {
  throw new UsageError("This command is not built yet.");
}
