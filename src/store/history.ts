import type { RunWriter } from "../record/recorder.ts";
import type { Run } from "../record/schema.ts";
import type { RunSummary, SessionSummary } from "../record/summary.ts";
import type { Thread } from "../record/thread.ts";
import { type Packed, type Texts, unpackRows } from "./codec.ts";
import { CorruptionError, type Engine, guarded, type Sql, sql } from "./engine.ts";
import { checkBeforeWriting } from "./health.ts";
import { FORMAT_VERSION, migrate, storedFormat } from "./migrations.ts";
import type { CostColumns, Detail, RunRow, SummaryRow } from "./rows.ts";
import { costIn, RunReader, SUMMARY_COLUMNS } from "./rows.ts";
import { HistoryWriter, successorOf } from "./writer.ts";

export interface RunFilter {
  /** Every session where it is absent. */
  session?: string;
  /** Those of the repository's other worktrees too. */
  everywhere?: boolean;
  /** Only runs that failed or were interrupted. */
  failed?: boolean;
  withoutReplays?: boolean;
  limit?: number;
}

const RUNS_PER_PAGE = 500;

/** Every stored run of a workspace. It owns its engine, and closes it. */
export class History {
  private constructor(readonly engine: Engine, private beforeWrite = (): void => {}) {}

  /** For reading and writing. It is made if there is none. What `beforeWrite` throws stops a run. */
  static async open(engine: Engine, beforeWrite?: () => void): Promise<History> {
    const history = new History(engine, beforeWrite);
    await closingOnFailure(engine, async () => {
      const format = await storedFormat(engine, engine.query);
      if (format > 0) await checkBeforeWriting(history);
      await engine.allowWrites();
      if (format < FORMAT_VERSION) await migrate(engine);
    });
    return history;
  }

  /** For reading, if there is one. Nothing is changed. */
  static async read(engine: Engine): Promise<History | undefined> {
    if (await closingOnFailure(engine, () => storedFormat(engine, engine.query))) return new History(engine);
    await engine.close();
  }

  /** A run that `continues` its session is refused where another has gone on from the same place. */
  writer(continues = false): RunWriter {
    return new HistoryWriter(this.engine, continues, this.beforeWrite);
  }

  /** The run of a session that went on from the run `id`, or with no `id` the session's first. */
  async successor(session: string, id: string | null): Promise<Run | undefined> {
    return (await this.#select(successorOf(this.engine.scope, session, id)))[0]?.run;
  }

  /** Newest first. */
  runs({ session, everywhere, failed, withoutReplays, limit = Infinity }: RunFilter): Promise<RunSummary[]> {
    const { engine } = this;
    const isWanted = sql`${everywhere ? engine.isOwn : sql`scope = ${engine.scope}`}
      ${session === undefined ? sql`` : sql`and session = ${session}`}
      ${failed ? sql`and status in ('failed', 'running')` : sql``}
      ${withoutReplays ? sql`and replay_of is null` : sql``}`;
    return this.#read(async () => {
      const found: RunSummary[] = [];
      // Only reading an open run tells whether it was interrupted, so a page may yield fewer than it holds.
      for (let older = sql``; found.length < limit;) {
        const wanted = Math.min(RUNS_PER_PAGE, limit - found.length);
        const rows = await engine.query<SummaryRow>(sql`
          select ${SUMMARY_COLUMNS} from ivralo_runs where ${isWanted} ${older} order by seq desc limit ${wanted}`);
        const summaries = await new RunReader(engine).summaries(rows);
        found.push(...summaries.filter(({ status }) => !failed || status !== "running"));
        if (rows.length < wanted) break;
        older = sql`and seq < ${rows.at(-1)!.seq}`;
      }
      return found;
    });
  }

  /** Most recently used first. */
  sessions(limit: number): Promise<SessionSummary[]> {
    const { query, scope } = this.engine;
    return this.#read(async () => {
      const rows = await query<Packed & CostColumns & { name: string; runs: number; started_at: number }>(sql`
        select s.name, s.runs, s.cost_usd, s.unpriced, s.local, oldest.texts, oldest.detail, newest.started_at
        from (select * from ivralo_sessions where scope = ${scope} order by last_run desc limit ${limit}) as s
        join ivralo_runs as newest on newest.seq = s.last_run
        join ivralo_runs as oldest on oldest.seq =
          (select seq from ivralo_runs where scope = s.scope and session = s.name order by seq limit 1)
        order by s.last_run desc`);
      const firstRuns = await unpackRows<Detail>(query, rows);
      return rows.map((row, i) => ({
        name: row.name,
        firstRequest: firstRuns[i]!.prompt,
        runs: row.runs,
        cost: costIn(row),
        lastUsedAt: row.started_at,
      }));
    });
  }

  /** The ids that begin with these lower-case hex digits, in any session. */
  idsStartingWith(prefix: string): Promise<string[]> {
    return this.#read(async () => {
      const rows = await this.engine.query<{ id: string }>(sql`
        select id from ivralo_runs where id between ${prefix.padEnd(32, "0")} and ${prefix.padEnd(32, "f")}
        order by id limit 5`);
      return rows.map(({ id }) => id);
    });
  }

  /** `texts` lets several runs share what they have in common. */
  async run(id: string, texts?: Texts): Promise<Run | undefined> {
    return (await this.#select(sql`id = ${id}`, texts))[0]?.run;
  }

  /** This user's runs after `seq`, oldest first, finished or not. No seq is ever used twice. */
  runsAfter(seq: number, limit: number): Promise<{ seq: number; run: Run }[]> {
    return this.#select(sql`${this.engine.isOwn} and seq > ${seq} order by seq limit ${limit}`);
  }

  async thread(run: Run): Promise<Thread> {
    if (run.follows === null) return { run, earlier: [] };
    // `union` takes no run twice, so even a damaged chain that runs in a circle comes to an end.
    const chain = await this.#select(sql`id <> ${run.id} and seq in (
      with recursive chain (seq) as (
        select seq from ivralo_runs where id = ${run.follows}
        union select (select follows from ivralo_runs where seq = chain.seq) from chain
      ) select seq from chain
    ) order by seq`);
    return { run, earlier: chain.map(({ run }) => run) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await guarded(this.engine, () => this.engine.close());
  }

  /** A reader takes no lock, so `prune` may remove a row's texts under it. Real damage is still there next time. */
  #read<T>(work: () => Promise<T>): Promise<T> {
    return guarded(
      this.engine,
      () => work().catch((error) => error instanceof CorruptionError ? work() : Promise.reject(error)),
    );
  }

  #select(condition: Sql, texts?: Texts): Promise<{ seq: number; run: Run }[]> {
    return this.#read(async () => {
      const rows = await this.engine.query<RunRow>(sql`select * from ivralo_runs where ${condition}`);
      const runs = await new RunReader(this.engine, texts).runs(rows);
      return runs.flatMap((run, i) => run ? [{ seq: rows[i]!.seq, run }] : []);
    });
  }
}

function closingOnFailure<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  return guarded(engine, work).catch(async (error) => {
    await engine.close();
    throw error;
  });
}
