import type { Selectable } from "kysely";
import { markInterrupted } from "../record/interrupted.ts";
import type { RunWriter } from "../record/recorder.ts";
import type { Run, Step, Thread } from "../record/run.ts";
import { type RunSummary, type SessionSummary, summarise } from "../record/summary.ts";
import { type Engine, guarded } from "./engine.ts";
import { ensureFormat } from "./format.ts";
import type { Tables } from "./tables.ts";
import { unpackRows } from "./unpack-rows.ts";
import { HistoryWriter } from "./writer.ts";

export interface RunFilter {
  /** Every session where it is absent. */
  session?: string;
  /** Only runs that failed or were interrupted. */
  failed?: boolean;
  withoutReplays?: boolean;
  limit?: number;
}

type RunRow = Selectable<Tables["runs"]>;

/** Every stored run of a workspace. */
export class History {
  private constructor(readonly engine: Engine) {}

  static async open(engine: Engine): Promise<History> {
    await guarded(engine, () => ensureFormat(engine));
    return new History(engine);
  }

  writer(): RunWriter {
    return new HistoryWriter(this.engine);
  }

  /** Newest first. */
  runs({ session, failed, withoutReplays, limit }: RunFilter): Promise<RunSummary[]> {
    const { db, scope } = this.engine;
    return guarded(this.engine, async () => {
      let query = db.selectFrom("runs").selectAll().orderBy("seq", "desc");
      const sessions = db.selectFrom("sessions").select("sessions.id").where("scope", "=", scope);
      query = session === undefined
        ? query.where((eb) => eb.exists(sessions.where("sessions.id", "=", eb.ref("runs.session"))))
        : query.where("session", "=", sessions.where("name", "=", session));
      if (failed) query = query.where("status", "in", ["failed", "running"]);
      if (withoutReplays) query = query.where("replay_of", "is", null);
      if (limit !== undefined) query = query.limit(limit);
      const summaries = await this.#summaries(await query.execute());
      return failed ? summaries.filter(({ status }) => status !== "running") : summaries;
    });
  }

  /** Most recently used first. */
  sessions(limit: number): Promise<SessionSummary[]> {
    const { db, scope } = this.engine;
    return guarded(this.engine, async () => {
      const rows = await db.selectFrom("sessions")
        .innerJoin("runs as first", "first.seq", "first_run")
        .innerJoin("runs as last", "last.seq", "last_run")
        .select([
          "name",
          "runs",
          "cost_usd",
          "unpriced",
          "local",
          "first.texts",
          "first.detail",
          "last.started_at",
        ])
        .where("scope", "=", scope)
        .orderBy("last_run", "desc")
        .limit(limit)
        .execute();
      const firstRuns = await unpackRows<RunSummary>(db, rows);
      return rows.map((row, i) => ({
        name: row.name,
        firstRequest: firstRuns[i]?.prompt ?? "",
        runs: row.runs,
        cost: { usd: row.cost_usd, unpriced: row.unpriced > 0, local: row.local > 0 },
        lastUsedAt: row.started_at,
      }));
    });
  }

  /** The ids that begin with these lower-case hex digits, in any session. */
  idsStartingWith(prefix: string): Promise<string[]> {
    return guarded(this.engine, async () => {
      const rows = await this.engine.db.selectFrom("runs").select("id")
        .where("id", ">=", prefix.padEnd(32, "0")).where("id", "<=", prefix.padEnd(32, "f"))
        .limit(5).execute();
      return rows.map(({ id }) => id);
    });
  }

  /** `texts` lets several runs share what they have in common. */
  run(id: string, texts?: Map<string, string>): Promise<Run | undefined> {
    return guarded(this.engine, () => this.#load(id, texts));
  }

  /** This user's runs after `seq`, oldest first, finished or not. No seq is ever used twice. */
  runsAfter(seq: number, limit: number): Promise<{ seq: number; run: Run }[]> {
    const { db, scope } = this.engine;
    return guarded(this.engine, async () => {
      const rows = await db.selectFrom("runs").innerJoin("sessions", "sessions.id", "session")
        .select(["seq", "runs.id"]).where("scope", "=", scope).where("seq", ">", seq)
        .orderBy("seq").limit(limit).execute();
      const texts = new Map<string, string>();
      const found = [];
      for (const { seq, id } of rows) {
        const run = await this.#load(id, texts);
        if (run) found.push({ seq, run });
      }
      return found;
    });
  }

  async thread(run: Run): Promise<Thread> {
    const texts = new Map<string, string>();
    const earlier: Run[] = [];
    for (let id = run.follows; id !== null;) {
      const before = await this.run(id, texts);
      if (before) earlier.push(before);
      id = before?.follows ?? null;
    }
    return { run, earlier: earlier.reverse() };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.engine.db.destroy();
  }

  async #load(id: string, texts?: Map<string, string>): Promise<Run | undefined> {
    const { db } = this.engine;
    const readRow = (): Promise<RunRow | undefined> =>
      db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
    let row = await readRow();
    const isLetGo = row?.status === "running" && !await this.engine.isHeld(id);
    // The run may have ended properly just before the lock was looked at.
    if (isLetGo) row = await readRow();
    if (!row) return undefined;
    const stepRows = await db.selectFrom("steps").selectAll().where("run", "=", row.seq).orderBy("n")
      .execute();
    const [summary] = await unpackRows<RunSummary>(db, [row], texts);
    const { totals: _totals, ...fields } = summary!;
    const run = { ...fields, steps: (await unpackRows<Step[]>(db, stepRows, texts)).flat() };
    if (isLetGo && run.status === "running") markInterrupted(run);
    return run;
  }

  /** A run's totals are stored when it ends, so those of an open one come from its steps. */
  async #summaries(rows: RunRow[]): Promise<RunSummary[]> {
    const summaries = await unpackRows<RunSummary>(this.engine.db, rows);
    return Promise.all(summaries.map(async (summary) => {
      const open = summary.status === "running" && await this.#load(summary.id);
      return open ? summarise(open) : summary;
    }));
  }
}
