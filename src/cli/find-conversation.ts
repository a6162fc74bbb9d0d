// Which runs go into an export.
import { UsageError } from "../base/errors.ts";
import type { Run, Thread } from "../record/schema.ts";
import { type Conversation, threadIn } from "../record/thread.ts";
import type { History } from "../store/history.ts";
import { findStored, isExportPath, NO_RUNS, noSuchSession, readExport } from "./find-run.ts";
import type { Project } from "./project.ts";
import { readHistory } from "./wiring/history.ts";

/** A session's name comes before a run's id or a file that is spelled the same. */
export async function findConversation(
  project: Project,
  target: string,
  { session, onlyRun }: { session?: string; onlyRun?: boolean },
): Promise<Conversation> {
  await using history = await readHistory(project);
  const name = target.trim().normalize();
  const isLast = name.toLowerCase() === "last";
  const isSession = !isLast && (await history?.runs({ session: name, limit: 1 }))?.length;
  if (!isSession && isExportPath(target)) {
    const file = await readExport(target);
    return onlyRun ? alone(threadIn(file)) : file;
  }
  if (!history) throw new UsageError(NO_RUNS);
  if (!isSession && !isLast && !/^[0-9a-f]+$/i.test(name)) throw noSuchSession(name);
  const run = await (isSession ? findStored(history, "last", name) : findStored(history, name, session));
  return onlyRun ? alone(await history.thread(run)) : { run, runs: await sessionOf(history, run) };
}

function alone({ run, earlier }: Thread): Conversation {
  return { run, runs: [...earlier, run] };
}

/** The runs of a run's session and all that they follow, each after the one that it follows. */
async function sessionOf(history: History, run: Run): Promise<Run[]> {
  const listed = (await history.runs({ session: run.session })).map(({ id }) => id).reverse();
  // In a shared history, a teammate's session may have the name of one of the user's own.
  const ids = listed.includes(run.id) ? listed : [run.id];
  const texts = new Map<string, string>();
  const runs = new Map<string, Run>();
  for (const newest of ids) {
    const chain: Run[] = [];
    for (let id: string | null = newest; id && !runs.has(id); id = chain[0]?.follows ?? null) {
      const link = id === run.id ? run : await history.run(id, texts);
      if (!link) break;
      chain.unshift(link);
    }
    for (const link of chain) runs.set(link.id, link);
  }
  return [...runs.values()];
}
