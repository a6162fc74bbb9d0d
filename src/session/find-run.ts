// From what the user typed, such as `last`, an id or a file, to runs.
import { attempt, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import type { Log } from "../importers/logs.ts";
import type { Run } from "../record/schema.ts";
import type { RunSummary } from "../record/summary.ts";
import { type ExportedRuns, type Thread, threadIn } from "../record/thread.ts";
import { readOptionalText } from "../settings/settings.ts";
import type { History } from "../store/history.ts";
import { readHistory } from "./history.ts";
import { type Project, requireReach } from "./project.ts";

const MIN_ID_LENGTH = 8;
const MAX_EXPORT_MIB = 500;
const EXPORT_START = '{"format":"ivralo"';

export const NO_RUNS =
  'There are no runs here yet. Start one with `ivralo run "TASK"`, or try `ivralo demo`.';

export function noSuchSession(name: string): UsageError {
  return new UsageError(`There is no session "${name}". \`ivralo sessions\` lists them.`);
}

/** A run that has been found. The runs that it follows are read only if they are asked for. */
export interface Found {
  run: Run;
  thread(): Promise<Thread>;
}

/** Finds `last`, an id, a JSON export or another agent's log, and keeps history open while `use` has it. */
export async function withRun<T>(
  project: Project,
  reference: string = "last",
  session: string | undefined,
  use: (found: Found) => T | Promise<T>,
): Promise<T> {
  if (isExportPath(reference)) {
    const thread = threadIn(await readFile(project, reference));
    return use({ run: thread.run, thread: () => Promise.resolve(thread) });
  }
  await using history = await readHistory(project);
  if (!history) throw new UsageError(NO_RUNS);
  const run = await findStored(history, reference, session);
  return await use({ run, thread: () => history.thread(run) });
}

export function isExportPath(reference: string): boolean {
  return /[./\\]/.test(reference);
}

async function findStored(history: History, reference: string, session: string | undefined): Promise<Run> {
  const wanted = reference.trim().toLowerCase();
  const id = wanted === "last" ? await lastId(history, session) : await idStartingWith(history, wanted);
  const run = await history.run(id);
  if (!run) throw new UsageError(`Run ${id} has just been pruned.`);
  return run;
}

/** Undefined where nothing has run at all. A session that was named must exist. */
export async function lastRun(
  history: History | undefined,
  session?: string,
): Promise<RunSummary | undefined> {
  const [last] = await history?.runs({ session, limit: 1 }) ?? [];
  if (!last && session !== undefined) throw noSuchSession(session);
  return last;
}

async function lastId(history: History, session: string | undefined): Promise<string> {
  const last = await lastRun(history, session);
  if (!last) throw new UsageError(NO_RUNS);
  return last.id;
}

async function idStartingWith(history: History, prefix: string): Promise<string> {
  if (!/^[0-9a-f]{1,32}$/.test(prefix)) {
    throw new UsageError(
      `"${prefix}" is not \`last\`, a run's id or a JSON export. \`ivralo runs\` lists the ids.`,
    );
  }
  if (prefix.length < MIN_ID_LENGTH) {
    throw new UsageError(
      `"${prefix}" is too short: give at least ${MIN_ID_LENGTH} characters of the id, as \`ivralo runs\` lists it.`,
    );
  }
  const [id, ...others] = await history.idsStartingWith(prefix);
  if (!id) throw new UsageError(`No run's id begins with ${prefix}. \`ivralo runs --all\` lists them.`);
  if (others.length > 0) {
    throw new UsageError(`${prefix} is ambiguous: give more of one of ${[id, ...others].join(", ")}.`);
  }
  return id;
}

async function readFile(project: Project, path: string): Promise<ExportedRuns> {
  requireReach(path, path);
  const log = beginsAsExport(path) ? undefined : await (await import("../importers/logs.ts")).logAt(path);
  return log ? await readLog(project, log) : await readExport(path);
}

/** Spares an export the loading of the importers. */
function beginsAsExport(path: string): boolean {
  if (!entryAt(path)?.isFile) return false;
  using file = attempt(() => Deno.openSync(path));
  const head = new Uint8Array(EXPORT_START.length);
  file?.readSync(head);
  return new TextDecoder().decode(head) === EXPORT_START;
}

/** A log stands for its last turn. It holds tool output as it came, so all of it is masked. */
async function readLog(project: Project, log: Log): Promise<ExportedRuns> {
  const { addListPrices, readRuns, titleOf } = await import("../importers/logs.ts");
  const { redactor } = await import("../record/redact.ts");
  const runs = (await readRuns(log, project.root)).map(redactor(await project.secrets()));
  const run = runs.at(-1);
  if (!run) throw new UsageError(`${log.path} is a log of ${titleOf(log.agent)}, but has no turn in it yet.`);
  await addListPrices(log.agent, runs);
  return { run, runs };
}

async function readExport(path: string): Promise<ExportedRuns> {
  if ((entryAt(path)?.size ?? 0) > MAX_EXPORT_MIB * 2 ** 20) {
    throw new UsageError(`${path} is over ${MAX_EXPORT_MIB} MiB, the most that can be read as an export.`);
  }
  const text = await readOptionalText(path);
  if (text === undefined) throw new UsageError(`There is no file ${path}.`);
  if (text.trim() && !text.includes('"ivralo"')) {
    throw new UsageError(
      `${path} is not a JSON export of ivralo's, which \`ivralo export --format json\` makes, ` +
        "nor a session log of Claude Code, Codex, pi, opencode or Gemini CLI.",
    );
  }
  return (await import("../record/export-file.ts")).parseExport(text, path);
}

/** A session's name comes before a run's id or a file that is spelled the same. */
export async function findConversation(
  project: Project,
  target: string,
  { session, onlyRun }: { session?: string; onlyRun?: boolean },
): Promise<ExportedRuns> {
  await using history = await readHistory(project);
  const name = target.trim().normalize();
  const isLast = name.toLowerCase() === "last";
  const isSession = !isLast && (await history?.runs({ session: name, limit: 1 }))?.length;
  if (!isSession && isExportPath(target)) {
    const file = await readFile(project, target);
    return onlyRun ? alone(threadIn(file)) : file;
  }
  if (!history) throw new UsageError(NO_RUNS);
  if (!isSession && !isLast && !/^[0-9a-f]+$/i.test(name)) throw noSuchSession(name);
  const run = await (isSession ? findStored(history, "last", name) : findStored(history, name, session));
  return onlyRun ? alone(await history.thread(run)) : { run, runs: await sessionOf(history, run) };
}

function alone({ run, earlier }: Thread): ExportedRuns {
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
