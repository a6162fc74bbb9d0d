import { redactor } from "../record/redact.ts";
import type { Thread } from "../record/thread.ts";
import type { Project } from "../session/project.ts";
import { shortId } from "../views/format.ts";
import { tracePage } from "../views/html/page.tsx";
import { turnOf } from "../views/turn.ts";
import { writeOut } from "./write-out.ts";

/** Writes a run's page, and gives its path. There is none where `out` is standard output. */
export async function writeTracePage(
  project: Project,
  thread: Thread,
  { out, noRedact }: { out?: string; noRedact?: boolean } = {},
): Promise<string | undefined> {
  // The page holds no text of the earlier runs, so they need no redacting.
  const run = noRedact ? thread.run : redactor(await project.secrets())(thread.run);
  const page = await tracePage(await turnOf({ ...thread, run }), !noRedact);
  return writeOut(project, out, `trace-${shortId(run.id)}.html`, [page]);
}
