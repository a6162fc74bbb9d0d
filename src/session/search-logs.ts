// Other agents' part of the index. It holds the words of their runs, masked, and says which log to read for a hit.
import type { DatabaseSync } from "node:sqlite";
import type { Secrets } from "../base/secrets.ts";
import type { Yield } from "../base/time.ts";
import type { Agent, Log } from "../importers/logs.ts";
import { redactor } from "../record/redact.ts";
import type { Run } from "../record/schema.ts";
import { type Hit, hitIn, type Match, type RunSearch, runTexts } from "../store/search.ts";
import { inBatches, withIndex } from "../workspace/index/database.ts";
import { matchExpression, termMaker } from "../workspace/index/words.ts";

const TABLES = `
  create table if not exists logs (key text primary key, agent text not null, modified_at real not null);
  create table if not exists log_places (
    n integer primary key, log text not null, id text not null, session text not null,
    started_at integer not null, place integer not null
  );
  create index if not exists log_places_by_log on log_places (log);
  create virtual table if not exists log_texts using fts5(terms, content='', contentless_delete=1, tokenize='ascii');
`;

interface Corpus {
  root: string;
  agents: Agent[];
  /** All that `agents` have in the workspace. */
  logs: Log[];
  /** A log's runs, not masked. */
  read(log: Log): Promise<Run[]>;
  secrets: Secrets;
}

/** The runs in which one text holds every word of the query, newest first. */
export function searchLogs(corpus: Corpus, search: RunSearch, yieldTurn: Yield): Promise<Hit[]> {
  const { query, session = null, limit } = search;
  const logs = new Map(corpus.logs.map((log) => [keyOf(log), log]));
  return withIndex(corpus.root, yieldTurn, async (db) => {
    db.exec(TABLES);
    await refresh(db, corpus, logs, yieldTurn);
    const rows = db.prepare(`
      select log, id, min(place) as first, count(*) as count
      from log_texts cross join log_places on n = log_texts.rowid
      where log_texts match :match and (:session is null or session = :session)
      group by log, id order by started_at desc
    `).iterate({ match: matchExpression(query, "AND"), session }) as Iterable<Match & { log: string }>;
    // By id, since a fork repeats the runs of its parent.
    const hits = new Map<string, Hit>();
    for (const match of rows) {
      const log = logs.get(match.log);
      if (!log || hits.has(match.id)) continue;
      const run = (await corpus.read(log)).find(({ id }) => id === match.id);
      const hit = run && hitIn(redactor(corpus.secrets)(run), match, query);
      if (hit && hits.set(match.id, hit).size === limit) break;
    }
    return [...hits.values()];
  });
}

function keyOf({ path, session = "" }: Log): string {
  return `${session} ${path}`;
}

/** Forgets the logs that have gone or changed, and reads those that it does not have. */
async function refresh(
  db: DatabaseSync,
  corpus: Corpus,
  logs: Map<string, Log>,
  yieldTurn: Yield,
): Promise<void> {
  const rows = db.prepare("select * from logs").all() as { key: string; agent: Agent; modified_at: number }[];
  const { stale = [], fresh = [] } = Object.groupBy(
    rows.filter(({ agent }) => corpus.agents.includes(agent)),
    ({ key, modified_at }) => logs.get(key)?.modifiedAt === modified_at ? "fresh" : "stale",
  );
  const removals = [
    "delete from log_texts where rowid in (select n from log_places where log = ?)",
    "delete from log_places where log = ?",
    "delete from logs where key = ?",
  ].map((statement) => db.prepare(statement));
  await inBatches(db, stale, ({ key }) => {
    for (const removal of removals) removal.run(key);
    return yieldTurn("removing old logs from the index");
  });

  const indexed = new Set(fresh.map(({ key }) => key));
  const unindexed = [...logs].filter(([key]) => !indexed.has(key));
  const addLog = db.prepare("insert into logs values (?, ?, ?)");
  const addPlace = db.prepare("insert into log_places values (null, ?, ?, ?, ?, ?)");
  const addText = db.prepare("insert into log_texts (rowid, terms) values (?, ?)");
  const terms = termMaker();
  let done = 0;
  await inBatches(db, unindexed, async ([key, log]) => {
    const mask = redactor(corpus.secrets);
    const runs = await corpus.read(log);
    // One that gave no run may be readable next time.
    if (runs.length > 0) addLog.run(key, log.agent, log.modifiedAt);
    for (const run of runs.map(searchablePart).map(mask)) {
      runTexts(run).forEach(({ text }, place) => {
        if (text) {
          addText.run(
            addPlace.run(key, run.id, run.session, run.startedAt, place).lastInsertRowid,
            terms(text),
          );
        }
      });
    }
    await yieldTurn(`indexing logs: ${++done} of ${unindexed.length}`);
  });
}

/** Less to mask. Each of `runTexts` keeps its place. */
function searchablePart(run: Run): Run {
  const steps = run.steps.filter((step) => step.kind === "tool" || step.kind === "user")
    .map((step) => step.kind === "tool" ? { ...step, shown: "", diff: undefined } : step);
  return { ...run, steps };
}
