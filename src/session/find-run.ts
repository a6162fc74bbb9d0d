// From what the user typed, such as `last`, an id or a file, to runs.
import { attempt, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import type { Log } from "../importers/logs.ts";
import type { Run } from "../record/schema.ts";
import type { RunSummary } from "../record/summary.ts";
import { type ExportedRuns, type Thread, threadIn } from "../record/thread.ts";
import { readOptionalText } from "../settings/settings.ts";
import { openRuns } from "./open-runs.ts";
import { type Project, requireReach } from "./project.ts";
import type { From, RunSource } from "./run-source.ts";

const MIN_ID_LENGTH = 8;
const MAX_EXPORT_MIB = 500;
const EXPORT_START = '{"format":"ivralo"';

/** The flags that say where to look. */
export type Scope = { session?: string; from?: From };

export function noSuchSession(name: string, from?: From): UsageError {
  return new UsageError(`There is no session "${name}". \`${command("sessions", from)}\` lists them.`);
}

function command(name: string, from: From | undefined): string {
  return `ivralo ${name}${from ? ` --from ${from}` : ""}`;
}

/** A run that has been found. The runs that it follows are read only if they are asked for. */
export interface Found {
  run: Run;
  thread(): Promise<Thread>;
}

/** Finds `last`, an id, a JSON export or another agent's log, and keeps its source open while `use` has it. */
export async function withAnyRun<T>(
  project: Project,
  reference: string = "last",
  scope: Scope,
  use: (found: Found) => T | Promise<T>,
): Promise<T> {
  if (isExportPath(reference)) {
    const thread = threadIn(await readFile(project, reference));
    return use({ run: thread.run, thread: () => Promise.resolve(thread) });
  }
  await using opened = new AsyncDisposableStack();
  const chosen = opened.use(await openRuns(project, scope.from));
  const { source, run } = await findRun(project, chosen, reference, scope, opened);
  return await use({ run, thread: () => source.thread(run) });
}

/** For a command that needs more of a run than another agent's log holds. */
export function withRun<T>(
  project: Project,
  reference: string | undefined,
  session: string | undefined,
  use: (found: Found) => T | Promise<T>,
): Promise<T> {
  return withAnyRun(project, reference, { session }, (found) => {
    const { origin } = found.run;
    if (!origin) return use(found);
    throw new UsageError(
      `That run is from a log of ${origin.agent}'s. A log lacks the system prompt and tools that a replay needs, ` +
        "and the checkpoints that `changes` and `undo` need. `trace`, `why`, `diff` and `export` can show it.",
    );
  });
}

export function isExportPath(reference: string): boolean {
  return /[./\\]/.test(reference);
}

/** Undefined where nothing has run at all. A session that was named must exist. */
export async function lastRun(source: RunSource, { session, from }: Scope): Promise<RunSummary | undefined> {
  const last = await source.last(session);
  if (!last && session !== undefined) throw noSuchSession(session, from);
  return last;
}

/** An id is looked for beyond `chosen` too, and the source that this opens goes into `opened`. */
async function findRun(
  project: Project,
  chosen: RunSource,
  reference: string,
  scope: Scope,
  opened: AsyncDisposableStack,
): Promise<{ source: RunSource; run: Run }> {
  const { from } = scope;
  const wanted = reference.trim().toLowerCase();
  const other = from ? undefined : "all";
  let source = chosen;
  let id = wanted === "last"
    ? (await lastRun(source, scope))?.id
    : await idStartingWith(source, wanted, from);
  if (!id && wanted !== "last") {
    source = opened.use(await openRuns(project, other));
    id = await idStartingWith(source, wanted, from);
  }
  if (!id) {
    const isEmpty = !await chosen.last();
    if (isEmpty && !await source.last()) throw new UsageError(await chosen.explainEmpty());
    const list = command("runs --all", isEmpty ? other : from);
    throw new UsageError(`No run's id begins with ${wanted}. \`${list}\` lists them.`);
  }
  const run = await source.run(id);
  if (!run) throw new UsageError(`Run ${id} has just been pruned.`);
  return { source, run };
}

async function idStartingWith(source: RunSource, prefix: string, from?: From): Promise<string | undefined> {
  const list = `\`${command("runs", from)}\``;
  if (!/^[0-9a-f]{1,32}$/.test(prefix)) {
    throw new UsageError(`"${prefix}" is not \`last\`, a run's id or a JSON export. ${list} lists the ids.`);
  }
  if (prefix.length < MIN_ID_LENGTH) {
    throw new UsageError(
      `"${prefix}" is too short: give at least ${MIN_ID_LENGTH} characters of the id, as ${list} lists it.`,
    );
  }
  const [id, ...others] = await source.idsStartingWith(prefix);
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
  { session, from, onlyRun }: Scope & { onlyRun?: boolean },
): Promise<ExportedRuns> {
  await using opened = new AsyncDisposableStack();
  const chosen = opened.use(await openRuns(project, from));
  const name = target.trim().normalize();
  const isLast = name.toLowerCase() === "last";
  const isSession = !isLast && await chosen.last(name);
  if (!isSession && isExportPath(target)) {
    const file = await readFile(project, target);
    return onlyRun ? alone(threadIn(file)) : file;
  }
  if (!isSession && !isLast && !/^[0-9a-f]+$/i.test(name)) {
    throw await chosen.last() ? noSuchSession(name, from) : new UsageError(await chosen.explainEmpty());
  }
  const { source, run } = isSession
    ? await findRun(project, chosen, "last", { session: name, from }, opened)
    : await findRun(project, chosen, name, { session, from }, opened);
  return onlyRun ? alone(await source.thread(run)) : { run, runs: await sessionOf(source, run) };
}

function alone({ run, earlier }: Thread): ExportedRuns {
  return { run, runs: [...earlier, run] };
}

/** The runs of a run's session and all that they follow, each after the one that it follows. */
async function sessionOf(source: RunSource, run: Run): Promise<Run[]> {
  const listed = (await source.runs({ session: run.session })).map(({ id }) => id).reverse();
  // In a shared history, a teammate's session may have the name of one of the user's own.
  const ids = listed.includes(run.id) ? listed : [run.id];
  const runs = new Map<string, Run>();
  for (const newest of ids) {
    const chain: Run[] = [];
    for (let id: string | null = newest; id && !runs.has(id); id = chain[0]?.follows ?? null) {
      const link = id === run.id ? run : await source.run(id);
      if (!link) break;
      chain.unshift(link);
    }
    for (const link of chain) runs.set(link.id, link);
  }
  return [...runs.values()];
}
