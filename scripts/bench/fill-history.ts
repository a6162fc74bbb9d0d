import { sql } from "../../src/store/engine.ts";
import { History } from "../../src/store/history.ts";
import { recountSessions } from "../../src/store/prune.ts";
import { SqliteEngine } from "../../src/store/sqlite.ts";
import { makeDataFolder } from "../../src/workspace/paths.ts";
import { sampleRun, writeRun } from "./sample-run.ts";

/** This many of the first runs, and of the last, are really written. Those between are copies of the first. */
const WRITTEN = 10;
const RUNS_PER_TOPIC = 6;
const MS_BETWEEN_RUNS = 300_000;

/**
 * Fills a workspace's new history with runs, five minutes apart up to now. Every other one is in the
 * session `default`, and the rest are three to a session.
 */
export async function fillHistory(workspaceRoot: string, runCount: number): Promise<void> {
  await using history = await History.open(new SqliteEngine(makeDataFolder(workspaceRoot)));
  const start = Date.now() - runCount * MS_BETWEEN_RUNS;
  async function write(from: number, to: number): Promise<void> {
    for (let i = from; i < to; i++) {
      const run = await sampleRun({
        session: i % 2 === 1 ? "default" : `topic-${Math.floor(i / RUNS_PER_TOPIC)}`,
        prompt: `Which port does service ${i} listen on?`,
        output: `# service ${i}\n${"retries = 3\n".repeat(100)}port = 8421\n`,
        startedAt: start + i * MS_BETWEEN_RUNS,
      });
      await writeRun(history.writer(), run);
    }
  }
  await write(0, Math.min(WRITTEN, runCount));
  if (runCount > 2 * WRITTEN) await copyRuns(history, runCount - WRITTEN);
  await write(Math.max(WRITTEN, runCount - WRITTEN), runCount);
}

/** Copies the runs that are there until there are `count`. Their steps keep the times of the originals. */
function copyRuns({ engine }: History, count: number): Promise<void> {
  const later = sql`(i - seq + 1) * ${MS_BETWEEN_RUNS}`;
  return engine.transaction(async (query) => {
    await query(sql`
      with recursive counter (i) as (select ${WRITTEN} union all select i + 1 from counter where i + 1 < ${count})
      insert into ivralo_runs (id, scope, session, status, started_at, cost_usd, texts, detail, step_texts, steps)
      select lower(hex(randomblob(16))), scope,
        iif(i % 2 = 1, 'default', 'topic-' || cast(i / ${RUNS_PER_TOPIC} as integer)),
        status, started_at + ${later}, cost_usd, texts,
        cast(json_set(cast(detail as text), '$.endedAt', cast(detail as text) ->> 'endedAt' + ${later}) as blob),
        step_texts, steps
      from counter cross join ivralo_runs on seq = i % ${WRITTEN} + 1`);
    // Real runs bring texts of their own, so that table must grow too.
    await query(sql`
      insert into ivralo_texts
      select substr(id, 1, 22), (select body from ivralo_texts limit 1) from ivralo_runs where seq > ${WRITTEN}`);
    const sessions = await query<{ session: string }>(sql`select distinct session from ivralo_runs`);
    await recountSessions(query, engine.scope, sessions.map(({ session }) => session));
  });
}
