// From a run to its row, and back. docs/history.md describes each column.
import type { Bytes } from "../base/bytes.ts";
import { markInterrupted } from "../record/recorder.ts";
import type { Run, Status } from "../record/schema.ts";
import { type Cost, type RunSummary, summarise, type Totals, totalsOf } from "../record/summary.ts";
import { type StoredStep, upgradeStep } from "../record/upgrade.ts";
import { type Packed, type Texts, unpackRows } from "./codec.ts";
import { CorruptionError, type Engine, sql } from "./engine.ts";

export interface CostColumns {
  cost_usd: number;
  unpriced: 0 | 1;
  local: 0 | 1;
}

/** Its `detail` is what the other columns do not say of the run's summary. */
export interface SummaryRow extends Packed, CostColumns {
  seq: number;
  id: string;
  scope: string;
  session: string;
  replay_of: string | null;
  status: Status;
  started_at: number;
}

/** While a run is open, each step has a row of its own in `ivralo_steps`. When it ends they move here. */
export interface RunRow extends SummaryRow {
  step_texts: string;
  steps: Bytes | null;
}

export const SUMMARY_COLUMNS =
  sql`seq, id, scope, session, replay_of, status, started_at, cost_usd, unpriced, local, texts, detail`;

/** What a summary holds beyond the columns of its row. */
export type Detail =
  & Omit<Run, "id" | "session" | "replayOf" | "status" | "startedAt" | "steps">
  & Pick<Totals, "members" | "tokens" | "failures">;

export function detailOf(run: Run): Detail {
  const { follows, branch, origin, prompt, endedAt, answer, failure, changes } = run;
  const { members, tokens, failures } = totalsOf(run);
  return { follows, branch, origin, prompt, endedAt, answer, failure, changes, members, tokens, failures };
}

export function costIn({ cost_usd, unpriced, local }: CostColumns): Cost {
  return { usd: cost_usd, unpriced: unpriced > 0, local: local > 0 };
}

/** Makes runs and summaries of rows. All that it reads share one copy of each long text. */
export class RunReader {
  constructor(private engine: Engine, private texts: Texts = new Map()) {}

  /** A run's totals are stored when it ends, so those of an open one come from its steps. */
  async summaries(rows: SummaryRow[]): Promise<RunSummary[]> {
    const summaries: RunSummary[] = [];
    for (const stored of await this.#storedSummaries(rows)) {
      const open = stored.status === "running" && await this.#openRun(stored.id);
      summaries.push(open ? summarise(open) : stored);
    }
    return summaries;
  }

  /** A run for each row, or nothing where it has been pruned since the row was read. */
  async runs(rows: RunRow[]): Promise<(Run | undefined)[]> {
    const ended = await this.#endedRuns(rows.filter(({ status }) => status !== "running"));
    const byId = new Map(ended.map((run) => [run.id, run]));
    const runs: (Run | undefined)[] = [];
    for (const { id } of rows) runs.push(byId.get(id) ?? await this.#openRun(id));
    return runs;
  }

  async #storedSummaries(rows: SummaryRow[]): Promise<RunSummary[]> {
    const details = await this.#unpack<Detail>(rows);
    return rows.map((row, i) => {
      const { id, session, replay_of: replayOf, status, started_at: startedAt } = row;
      const { members, tokens, failures, ...fields } = details[i]!;
      const durationMs = (fields.endedAt ?? startedAt) - startedAt;
      const totals = { durationMs, members, tokens, cost: costIn(row), failures };
      return { id, session, replayOf, status, startedAt, ...fields, totals };
    });
  }

  async #endedRuns(rows: RunRow[]): Promise<Run[]> {
    const packed = rows.map(({ step_texts: texts, steps: detail }) => {
      if (!detail) throw new CorruptionError("a run's steps are missing");
      return { texts, detail };
    });
    const steps = await this.#unpack<StoredStep[]>(packed);
    return (await this.#storedSummaries(rows)).map((summary, i) => withSteps(summary, steps[i]!));
  }

  async #openRun(id: string): Promise<Run | undefined> {
    const { query } = this.engine;
    // In this order, so that a run that ends meanwhile is seen neither as interrupted nor without its steps.
    const isHeld = await this.engine.isHeld(id, query);
    const stepRows = await query<Packed>(sql`
      select texts, detail from ivralo_steps
      where run = (select seq from ivralo_runs where id = ${id}) order by n`);
    const rows = await query<RunRow>(sql`select * from ivralo_runs where id = ${id}`);
    if (rows[0]?.status !== "running") return (await this.#endedRuns(rows))[0];

    const [summary] = await this.#storedSummaries(rows);
    const run = withSteps(summary!, await this.#unpack<StoredStep>(stepRows));
    if (!isHeld) markInterrupted(run);
    return run;
  }

  #unpack<T>(rows: Packed[]): Promise<T[]> {
    return unpackRows<T>(this.engine.query, rows, this.texts);
  }
}

function withSteps({ totals: _totals, ...fields }: RunSummary, steps: StoredStep[]): Run {
  if (steps.some(({ n }, i) => n !== i + 1)) throw new CorruptionError("a run's steps are out of order");
  return { ...fields, steps: steps.map(upgradeStep) };
}
