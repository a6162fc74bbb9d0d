// Other agents' sessions of a workspace, as a source of runs. Logs are read from the last used on, and only as
// far as a question needs. Masking and pricing are slow, so they are done only to what is given out.
import { UsageError } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import type { Yield } from "../base/time.ts";
import type { Agent, Log } from "../importers/logs.ts";
import { addListPrices, AGENTS, findLogs, readRuns, titleOf } from "../importers/logs.ts";
import { redactor } from "../record/redact.ts";
import type { Run } from "../record/schema.ts";
import { costOf, type RunSummary, type SessionSummary, summarise } from "../record/summary.ts";
import { type Thread, threadOf } from "../record/thread.ts";
import type { Hit, RunSearch } from "../store/search.ts";
import { type Project, requireReach } from "./project.ts";
import type { From, RunSource, Selection } from "./run-source.ts";

/** The name of a log's file holds at least this much of its session's id. */
const ID_IN_FILE_NAME = 8;

/** A log that has been read, and has a run. */
interface LoggedSession {
  log: Log;
  /** By id, oldest first, and not masked. */
  runs: Map<string, Run>;
  last: Run;
}

export class LoggedRuns implements RunSource {
  /** The logs that `unseen` has given. */
  readonly #seen: Log[] = [];
  /** Where each run that has been given out lies. */
  readonly #logOf = new Map<string, Log>();
  readonly #unreadable = new Set<Log>();
  readonly #masked = new WeakMap<Run, Run>();
  /** Only one is kept, as a month's logs may not fit in memory. */
  #current: LoggedSession | undefined;
  #secrets: Promise<Secrets> | undefined;

  private constructor(private project: Project, private from: From, private unseen: Iterator<Log>) {}

  static async of(project: Project, from: From): Promise<LoggedRuns> {
    const onError = from === "all" ? (error: unknown): void => warnOf(project, error) : undefined;
    return new LoggedRuns(project, from, await logsOf(project, agentsOf(from), onError));
  }

  async last(session?: string): Promise<RunSummary | undefined> {
    for await (const { log, last } of this.#sessions(session)) return await this.#summary(log, last);
  }

  async runs({ session, failed, test, limit = Infinity }: Selection): Promise<RunSummary[]> {
    const newest: RunSummary[] = [];
    const isTooOld = (moment: number): boolean => moment <= (newest[limit - 1]?.startedAt ?? -1);
    // A fork repeats the runs of its parent.
    const met = new Set<string>();
    // No run began after its log was last written.
    for await (const { log, runs } of this.#sessions(session, (next) => isTooOld(next.modifiedAt))) {
      for (const run of [...runs.values()].reverse()) {
        if (met.has(run.id) || isTooOld(run.startedAt)) continue;
        met.add(run.id);
        if (failed && run.status !== "failed" && run.status !== "interrupted") continue;
        if (test && !await test(threadOf(run, runs))) continue;
        // One session stays in its log's order, even where the clock was set back.
        const newer = newest.findLastIndex((each) =>
          session !== undefined || each.startedAt >= run.startedAt
        );
        newest.splice(newer + 1, 0, await this.#summary(log, run));
        newest.splice(limit);
      }
    }
    return newest;
  }

  async sessions(limit: number): Promise<SessionSummary[]> {
    const found = new Map<string, SessionSummary>();
    for await (const { log, runs, last } of this.#sessions(undefined, () => found.size === limit)) {
      if (found.has(last.session)) continue;
      const all = [...runs.values()];
      await addListPrices(log.agent, all);
      const { session: name, origin, prompt: firstRequest } = await this.#summary(log, all[0]!);
      const cost = costOf(all.flatMap(({ steps }) => steps));
      found.set(last.session, {
        name,
        origin,
        firstRequest,
        runs: runs.size,
        cost,
        lastUsedAt: last.startedAt,
      });
    }
    return [...found.values()].sort((a, b) => b.lastUsedAt - a.lastUsedAt);
  }

  /** Those of the first log that has any. */
  async idsStartingWith(prefix: string): Promise<string[]> {
    for await (const { log, runs } of this.#sessions()) {
      const ids = [...runs.keys()].filter((id) => id.startsWith(prefix));
      for (const id of ids) this.#logOf.set(id, log);
      if (ids.length > 0) return ids;
    }
    return [];
  }

  async run(id: string): Promise<Run | undefined> {
    const session = await this.#sessionWith(id);
    const run = session?.runs.get(id);
    return session && run && await this.#shown(session.log, run);
  }

  async thread(run: Run): Promise<Thread> {
    const session = await this.#sessionWith(run.id);
    if (!session) return { run, earlier: [] };
    const { earlier } = threadOf(run, session.runs);
    return { run, earlier: await Array.fromAsync(earlier, (each) => this.#shown(session.log, each)) };
  }

  async search(search: RunSearch, yieldTurn: Yield): Promise<Hit[]> {
    const logs = [...this.#logs()];
    if (logs.length === 0) return [];
    const { searchLogs } = await import("./search-logs.ts");
    const secrets = await this.#secretsToMask();
    const read = async (log: Log): Promise<Run[]> => [...(await this.#read(log))?.runs.values() ?? []];
    const { root } = this.project;
    return await searchLogs({ root, agents: agentsOf(this.from), logs, read, secrets }, search, yieldTurn);
  }

  async explainEmpty(): Promise<string> {
    const { from, project } = this;
    if (project.home) requireReach(project.home, `--from ${from}`);
    const none = from === "all"
      ? `No log of ${listed(AGENTS.map(titleOf), "or")} has a session`
      : `${titleOf(from)} has no session`;
    const others = from !== "all" && await suggestOtherAgents(project, from);
    return `${none} that was started in this workspace.${others ? `\n${others}` : ""}`;
  }

  /** No file stays open. */
  async [Symbol.asyncDispose](): Promise<void> {}

  *#logs(): Generator<Log, void> {
    yield* this.#seen;
    for (let next; !(next = this.unseen.next()).done;) {
      this.#seen.push(next.value);
      yield next.value;
    }
  }

  /** The one that `name` names, or else each until `isDone`. */
  async *#sessions(name?: string, isDone?: (next: Log) => boolean): AsyncGenerator<LoggedSession, void> {
    for (const log of name === undefined ? this.#logs() : await this.#logsNamed(name)) {
      if (isDone?.(log)) return;
      const session = await this.#read(log);
      if (session) yield session;
    }
  }

  /** The log, if any, of the session whose id is or begins with `name`. */
  async #logsNamed(name: string): Promise<Log[]> {
    if (this.#current?.last.session === name) return [this.#current.log];
    // A narrow list cuts an id short.
    const prefix = name.replace(/…$/, "").toLowerCase();
    if (!/^[^/\\]+$/.test(prefix)) return [];
    const all = [...this.#logs()];
    const likely = all.filter(({ session, path }) =>
      (session ?? path).toLowerCase().includes(prefix.slice(0, ID_IN_FILE_NAME))
    );
    const found = new Map<string, Log>();
    for (const logs of [likely, all]) {
      for (const log of found.size === 0 ? logs : []) {
        const id = (await this.#read(log))?.last.session;
        if (id === name) return [log];
        if (id?.toLowerCase().startsWith(prefix)) found.getOrInsert(id, log);
      }
    }
    if (found.size <= 1) return [...found.values()];
    throw new UsageError(`"${name}" begins the ids of ${found.size} sessions. Give more of it.`);
  }

  async #sessionWith(id: string): Promise<LoggedSession | undefined> {
    const log = this.#logOf.get(id) ?? this.#current?.log;
    return log && await this.#read(log);
  }

  /** A log that cannot be read does not hide the others. */
  async #read(log: Log): Promise<LoggedSession | undefined> {
    if (this.#current?.log === log) return this.#current;
    if (this.#unreadable.has(log)) return undefined;
    try {
      const runs = await readRuns(log, this.project.root);
      const last = runs.at(-1);
      return last && (this.#current = { log, runs: new Map(runs.map((run) => [run.id, run])), last });
    } catch (error) {
      warnOf(this.project, error);
      this.#unreadable.add(log);
    }
  }

  #secretsToMask(): Promise<Secrets> {
    return this.#secrets ??= this.project.secrets();
  }

  async #shown(log: Log, run: Run): Promise<Run> {
    await addListPrices(log.agent, [run]);
    const secrets = await this.#secretsToMask();
    return this.#masked.getOrInsertComputed(run, redactor(secrets));
  }

  async #summary(log: Log, run: Run): Promise<RunSummary> {
    this.#logOf.set(run.id, log);
    await addListPrices(log.agent, [run]);
    const mask = redactor(await this.#secretsToMask());
    return mask({ ...summarise(run), steps: [] }) as Run & RunSummary;
  }
}

/** Names the agents that have worked here, and a command that shows it. Undefined where none has. */
export async function suggestOtherAgents(project: Project, except?: Agent): Promise<string | undefined> {
  const found: Agent[] = [];
  for (const agent of AGENTS.filter((agent) => agent !== except)) {
    // The user has not asked for these logs, and need not hear what is wrong with them.
    if (!(await logsOf(project, [agent], () => {})).next().done) found.push(agent);
  }
  if (found.length === 0) return undefined;
  const from = found.length === 1 ? found[0] : "all";
  return `${listed(found.map(titleOf), "and")} ${found.length === 1 ? "has" : "have"} worked here: ` +
    `try \`ivralo trace --from ${from}\` or \`ivralo sessions --from ${from}\`.`;
}

function agentsOf(from: From): Agent[] {
  return from === "all" ? AGENTS : [from];
}

async function logsOf(
  { root, home, environment }: Project,
  agents: Agent[],
  onError?: (error: unknown) => void,
): Promise<Iterator<Log>> {
  return home ? await findLogs(agents, { root, home, environment }, onError) : [].values();
}

function warnOf({ emit }: Project, error: unknown): void {
  if (!(error instanceof UsageError)) throw error;
  emit({ type: "warning", text: error.message });
}

function listed(names: string[], word: "and" | "or"): string {
  return names.length === 1 ? names[0]! : `${names.slice(0, -1).join(", ")} ${word} ${names.at(-1)}`;
}
