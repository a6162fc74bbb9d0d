import { Failed } from "../base/errors.ts";
import type { RunWriter } from "../record/recorder.ts";
import type { Run, Step } from "../record/schema.ts";
import { type Cost, costOf } from "../record/summary.ts";
import { compress, type Lifted, Packer, storeTexts } from "./codec.ts";
import { type Engine, guarded, type Query, type Release, type Sql, sql } from "./engine.ts";
import { detailOf } from "./rows.ts";

/** Writes one run to history, a transaction at a time. */
export class HistoryWriter implements RunWriter {
  readonly #packer = new Packer();
  /** A step's row keeps every text that it ever had, so `prune` sweeps none that the packer counts on. */
  readonly #stepRows = new Map<number, { lifted: Lifted; usd: number }>();
  readonly #counted = { unpriced: false, local: false };
  #seq = 0;
  #session = "";
  #release: Release | undefined;

  constructor(private engine: Engine, private continues: boolean, private beforeWrite: () => void) {}

  begin(run: Run): Promise<void> {
    const { scope } = this.engine;
    const { id, session, replayOf, status, startedAt } = run;
    this.#session = session;
    return this.#write(() => this.#packer.pack(detailOf(run)), async (query, { texts, detail }) => {
      const follows = await seqFollowed(query, run);
      if (this.continues) {
        const [rival] = await query<{ id: string }>(
          sql`select id from ivralo_runs where ${successorOf(scope, session, run.follows)}`,
        );
        if (rival) throw sessionBusy({ id: rival.id, session });
      }
      this.#release = await this.engine.hold(id, query);
      const values = [id, scope, session, follows, replayOf, status, startedAt, texts, detail];
      const [row] = await query<{ seq: number }>(sql`
        insert into ivralo_runs (id, scope, session, follows, replay_of, status, started_at, texts, detail)
        values ${values} returning seq`);
      this.#seq = row!.seq;
      await query(sql`
        insert into ivralo_sessions (scope, name, runs, last_run) values ${[scope, session, 1, this.#seq]}
        on conflict (scope, name) do update set runs = ivralo_sessions.runs + 1, last_run = excluded.last_run`);
    });
  }

  step(step: Step): Promise<void> {
    const row = this.#stepRows.getOrInsert(step.n, { lifted: new Map(), usd: 0 });
    const cost = costOf([step]);
    return this.#write(() => this.#packer.pack(step, row.lifted), async (query, { texts, detail }) => {
      await query(sql`
        insert into ivralo_steps values ${[this.#seq, step.n, texts, detail]}
        on conflict (run, n) do update set texts = excluded.texts, detail = excluded.detail`);
      await this.#addCost(query, { ...cost, usd: cost.usd - row.usd });
      row.usd = cost.usd;
    });
  }

  /** Steps compress far better together than one by one, and at no cost to the run while it goes on. */
  async end(run: Run): Promise<void> {
    const pack = () => Promise.all([this.#packer.pack(detailOf(run)), this.#packer.pack(run.steps)]);
    await this.#write(pack, async (query, [{ texts, detail }, steps]) => {
      await query(sql`delete from ivralo_steps where run = ${this.#seq}`);
      await query(sql`
        update ivralo_runs set status = ${run.status}, texts = ${texts}, detail = ${detail},
          step_texts = ${steps.texts}, steps = ${await compress(steps.detail)}
        where seq = ${this.#seq}`);
    });
    await this.#letGo();
  }

  /** Kept up step by step, so that a killed run's cost counts and `sessions` need not add up any runs. */
  async #addCost(query: Query, { usd, unpriced, local }: Cost): Promise<void> {
    const counted = this.#counted;
    if (usd === 0 && unpriced <= counted.unpriced && local <= counted.local) return;
    const added =
      sql`cost_usd = cost_usd + ${usd}, unpriced = unpriced | ${+unpriced}, local = local | ${+local}`;
    await query(sql`update ivralo_runs set ${added} where seq = ${this.#seq}`);
    await query(
      sql`update ivralo_sessions set ${added} where scope = ${this.engine.scope} and name = ${this.#session}`,
    );
    counted.unpriced ||= unpriced;
    counted.local ||= local;
  }

  async #write<T>(pack: () => Promise<T>, write: (query: Query, packed: T) => Promise<void>): Promise<void> {
    try {
      await guarded(this.engine, async () => {
        this.beforeWrite();
        const packed = await pack();
        await this.engine.transaction(async (query) => {
          await storeTexts(query, this.#packer.takeNewTexts());
          await write(query, packed);
        });
      });
    } catch (error) {
      // The run stops here, but its process may live on.
      await this.#letGo();
      throw error;
    }
  }

  async #letGo(): Promise<void> {
    const release = this.#release;
    this.#release = undefined;
    await release?.();
  }
}

async function seqFollowed(query: Query, { follows, replayOf }: Run): Promise<number | null> {
  if (follows === null) return null;
  const [row] = await query<{ seq: number }>(sql`select seq from ivralo_runs where id = ${follows}`);
  // A replay may follow a run that is only in an export.
  if (row || replayOf) return row?.seq ?? null;
  throw new Failed("CONFLICT", "This conversation has been pruned from history. Start a new one.");
}

export function sessionBusy({ id, session }: Pick<Run, "id" | "session">): Failed {
  return new Failed(
    "CONFLICT",
    `Run ${id.slice(0, 8)} is going on in the session "${session}", so nothing was started. ` +
      "Try again once it has ended, or name another session with -s.",
  );
}

/** The condition for `History.successor`. */
export function successorOf(scope: string, session: string, id: string | null): Sql {
  const seq = sql`(select seq from ivralo_runs where id = ${id})`;
  return sql`scope = ${scope} and session = ${session} and replay_of is null
    ${id === null ? sql`` : sql`and seq > ${seq} and follows = ${seq}`} order by seq limit 1`;
}
