import { type Packed, textKeys } from "./codec.ts";
import { batches, type Engine, guarded, type Query, sql } from "./engine.ts";
import { checkPages } from "./health.ts";
import type { History } from "./history.ts";
import type { SummaryRow } from "./rows.ts";

/** Which of this user's runs should go. Where both are given, a run must meet both. */
export interface Selection {
  session?: string;
  startedBefore?: number;
}

export interface Pruning {
  /** Newest first. */
  going: Pick<SummaryRow, "seq" | "id" | "scope" | "session" | "started_at">[];
  /** How many of the selected runs stay because they are going on, or because a run that stays follows them. */
  kept: { running: number; followed: number };
}

const ROWS_PER_PAGE = 5000;

/** What `prune` would do. */
export function planPruning({ engine }: History, selection: Selection): Promise<Pruning> {
  return guarded(engine, () => plan(engine, engine.query, selection));
}

/** Removes runs, and the texts that only they had. */
export function prune({ engine }: History, selection: Selection): Promise<Pruning> {
  return guarded(engine, async () => {
    // Rows that damage has hidden would lose their texts.
    await checkPages(engine);
    const pruning = await engine.transaction(async (query) => {
      const pruning = await plan(engine, query, selection);
      for (const some of batches(pruning.going.map(({ seq }) => seq))) {
        await query(sql`delete from ivralo_runs where seq in ${some}`);
      }
      for (const [scope, runs] of Map.groupBy(pruning.going, ({ scope }) => scope)) {
        await recountSessions(query, scope, [...new Set(runs.map(({ session }) => session))]);
      }
      await sweepTexts(query);
      return pruning;
    }, { alone: true });
    await engine.scrub();
    return pruning;
  });
}

async function plan(engine: Engine, query: Query, { session, startedBefore }: Selection): Promise<Pruning> {
  const isSelected = sql`${
    session === undefined ? engine.isOwn : sql`scope = ${engine.scope} and session = ${session}`
  }
    ${startedBefore === undefined ? sql`` : sql`and started_at < ${startedBefore}`}`;
  const selected = await query<Pruning["going"][number] & { status: string; follows: number | null }>(sql`
    select seq, id, scope, session, started_at, status, follows from ivralo_runs where ${isSelected} order by seq desc`);
  const others = await query<{ follows: number | null }>(sql`
    select follows from ivralo_runs where follows is not null and not (${isSelected})`);

  const followed = new Set(others.map(({ follows }) => follows));
  const pruning: Pruning = { going: [], kept: { running: 0, followed: 0 } };
  // Newest first, so that a run is met before the one that it follows.
  for (const row of selected) {
    const isRunning = row.status === "running" && await engine.isHeld(row.id, query);
    if (isRunning || followed.has(row.seq)) {
      pruning.kept[isRunning ? "running" : "followed"]++;
      followed.add(row.follows);
    } else pruning.going.push(row);
  }
  return pruning;
}

export async function recountSessions(query: Query, scope: string, names: string[]): Promise<void> {
  for (const some of batches(names)) {
    await query(sql`delete from ivralo_sessions where scope = ${scope} and name in ${some}`);
    await query(sql`
      insert into ivralo_sessions (scope, name, runs, last_run, cost_usd, unpriced, local)
      select scope, session, count(*), max(seq), sum(cost_usd), max(unpriced), max(local)
      from ivralo_runs where scope = ${scope} and session in ${some} group by scope, session`);
  }
}

/** No writer can come in between: each stores a row and its texts in one transaction. */
async function sweepTexts(query: Query): Promise<void> {
  const unused = new Set(
    (await query<{ key: string }>(sql`select key from ivralo_texts`)).map(({ key }) => key),
  );
  const mark = (row: Pick<Packed, "texts">): void => textKeys(row).forEach((key) => unused.delete(key));
  (await query<Packed>(sql`select texts from ivralo_steps`)).forEach(mark);
  for (let after: number | undefined = 0; after !== undefined;) {
    const rows: { seq: number; texts: string }[] = await query(sql`
      select seq, texts || step_texts as texts from ivralo_runs where seq > ${after}
      order by seq limit ${ROWS_PER_PAGE}`);
    rows.forEach(mark);
    after = rows.at(-1)?.seq;
  }
  for (const some of batches([...unused])) await query(sql`delete from ivralo_texts where key in ${some}`);
}
