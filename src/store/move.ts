// Moves a history that release 0.1.0 kept in `.ivralo/` into the repository's, where others may have moved before.
import { DatabaseSync } from "node:sqlite";
import { attempt } from "../base/errors.ts";
import { join } from "../base/path.ts";
import { guarded, type Query, sql, type Value } from "./engine.ts";
import { checkPages } from "./health.ts";
import { History } from "./history.ts";
import { recountSessions } from "./prune.ts";
import { HISTORY_FILE, SqliteEngine } from "./sqlite.ts";

const COLUMNS =
  sql`id, session, replay_of, status, started_at, cost_usd, unpriced, local, texts, detail, step_texts, steps`;

/**
 * False, with nothing changed, while another process has the old file open. The copy is one transaction, and the
 * old file goes only after it, so a move that is cut short is done again.
 */
export async function moveHistory(folder: string, { engine }: History): Promise<boolean> {
  // This refuses a file that is damaged, planted or of a newer format.
  const old = await History.read(new SqliteEngine(folder));
  if (old) await guarded(old.engine, () => checkPages(old.engine)).finally(() => old[Symbol.asyncDispose]());
  const path = join(folder, HISTORY_FILE);
  {
    using source = new DatabaseSync(path);
    if (!attempt(() => lockAlone(source))) return false;
    if (old) {
      await guarded(engine, () => engine.transaction((query) => copyRows(source, query, engine.scope)));
    }
    // This also syncs the copy to the disk.
    await engine.scrub();
  }
  for (const { name } of Deno.readDirSync(folder)) {
    if (/^(history\.db(-wal|-shm|-journal)?|index\.db.*|\w{32}\.lock)$/.test(name)) {
      attempt(() => Deno.removeSync(join(folder, name)));
    }
  }
  return true;
}

/** Leaving WAL mode folds the log into the file, and fails while there is any other connection. */
function lockAlone(database: DatabaseSync): boolean {
  database.exec("pragma journal_mode = delete; begin exclusive");
  return true;
}

async function copyRows(source: DatabaseSync, query: Query, scope: string): Promise<void> {
  const rows = (select: string): Iterable<Value[]> =>
    source.prepare(select).iterate().map((row) => Object.values(row) as Value[]);
  for (const row of rows("select key, body from ivralo_texts")) {
    await query(sql`insert or ignore into ivralo_texts values ${row}`);
  }
  const newSeqs = new Map<Value | undefined, Value>();
  for (
    const [seq, follows, ...row] of rows(`select seq, follows, ${COLUMNS.text} from ivralo_runs order by seq`)
  ) {
    const [copy] = await query<{ seq: number }>(sql`
      insert into ivralo_runs (scope, follows, ${COLUMNS}) values ${[
      scope,
      newSeqs.get(follows) ?? null,
      ...row,
    ]}
      on conflict (id) do update set id = id returning seq`);
    newSeqs.set(seq, copy!.seq);
  }
  for (const [run, ...row] of rows("select run, n, texts, detail from ivralo_steps")) {
    await query(sql`insert or ignore into ivralo_steps values ${[newSeqs.get(run) ?? null, ...row]}`);
  }
  await recountSessions(query, scope, [...rows("select name from ivralo_sessions")].map(String));
}
