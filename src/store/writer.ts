import type { Kysely } from "kysely";
import type { RunWriter } from "../record/recorder.ts";
import type { Run, Step } from "../record/run.ts";
import { costOf, summarise } from "../record/summary.ts";
import { compress, Packer } from "./codec.ts";
import { type Engine, guarded } from "./engine.ts";
import type { Packed, Tables } from "./tables.ts";

/** Writes one run to history, a transaction at a time. */
export class HistoryWriter implements RunWriter {
  readonly #packer = new Packer();
  #run = 0;
  #session = 0;
  #release: (() => void) | undefined;

  constructor(private engine: Engine) {}

  async begin(run: Run): Promise<void> {
    this.#release = await guarded(this.engine, () => this.engine.hold(run.id));
    await this.#store(summarise(run), async (db, packed) => {
      const fresh = { runs: 1, first_run: 0, last_run: 0, cost_usd: 0, unpriced: 0, local: 0 };
      const session = await db.insertInto("sessions")
        .values({ scope: this.engine.scope, name: run.session, ...fresh })
        .onConflict((on) =>
          on.columns(["scope", "name"]).doUpdateSet((eb) => ({ runs: eb("sessions.runs", "+", 1) }))
        )
        .returning(["id", "first_run"])
        .executeTakeFirstOrThrow();
      const { id, replayOf: replay_of, status, startedAt: started_at } = run;
      const { seq } = await db.insertInto("runs")
        .values({ id, session: session.id, replay_of, status, started_at, ...packed })
        .returning("seq")
        .executeTakeFirstOrThrow();
      await db.updateTable("sessions")
        .set({ first_run: session.first_run || seq, last_run: seq })
        .where("id", "=", session.id)
        .execute();
      [this.#run, this.#session] = [seq, session.id];
    });
  }

  step(step: Step): Promise<void> {
    const { usd, unpriced, local } = costOf([step]);
    return this.#store([step], async (db, packed) => {
      await db.insertInto("steps")
        .values({ run: this.#run, n: step.n, ...packed })
        .onConflict((on) => on.columns(["run", "n"]).doUpdateSet(packed))
        .execute();
      if (!usd && !unpriced && !local) return;
      // Kept up step by step, so that a killed run's cost counts and `sessions` need not read any run.
      await db.updateTable("sessions")
        .set((eb) => ({
          cost_usd: eb("cost_usd", "+", usd),
          unpriced: eb("unpriced", "+", Number(unpriced)),
          local: eb("local", "+", Number(local)),
        }))
        .where("id", "=", this.#session)
        .execute();
    });
  }

  /** Steps compress far better together than one by one, and at no cost to the run while it goes on. */
  async end(run: Run): Promise<void> {
    const { packed: steps } = await this.#packer.pack(run.steps);
    const allSteps = { run: this.#run, n: 1, texts: steps.texts, detail: await compress(steps.detail) };
    await this.#store(summarise(run), async (db, packed) => {
      await db.deleteFrom("steps").where("run", "=", this.#run).execute();
      await db.insertInto("steps").values(allSteps).execute();
      await db.updateTable("runs").set({ status: run.status, ...packed }).where("seq", "=", this.#run)
        .execute();
    });
    this.#release?.();
  }

  async #store(value: unknown, write: (db: Kysely<Tables>, packed: Packed) => Promise<void>): Promise<void> {
    const { packed, newTexts } = await this.#packer.pack(value);
    await guarded(this.engine, () =>
      this.engine.db.transaction().execute(async (tx) => {
        for (const text of newTexts) {
          await tx.insertInto("texts").values(text).onConflict((on) => on.doNothing()).execute();
        }
        await write(tx, packed);
      }));
  }
}
