import { Kysely } from "kysely";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Failed, failureOf } from "../record/failure.ts";
import type { Engine } from "./engine.ts";
import { sqliteDialect } from "./sqlite-dialect.ts";

export const HISTORY_FILE = "history.db";

/** History in a file in `folder`, which is made if it is not there. */
export function sqliteEngine(folder: string): Engine {
  const place = join(folder, HISTORY_FILE);
  const lockOf = (runId: string): string => join(folder, `${runId}.lock`);
  const explain = (error: unknown): Failed =>
    error instanceof Failed
      ? error
      : new Failed("UNAVAILABLE", `Cannot use the history in ${place}: ${failureOf(error).message}`);

  let database: DatabaseSync;
  try {
    database = new DatabaseSync(place);
    // `auto_vacuum` takes effect only before the first table is made. It is what lets `prune` shrink the file.
    database.exec(`
      pragma busy_timeout = 30000;
      pragma auto_vacuum = incremental;
      pragma journal_mode = wal;
      pragma synchronous = normal;
    `);
  } catch (error) {
    throw explain(error);
  }

  return {
    kind: "sqlite",
    db: new Kysely({ dialect: sqliteDialect(database) }),
    place,
    scope: "",
    explain,
    // The system drops a file lock when its process dies, however it dies.
    hold(runId) {
      const lock = Deno.openSync(lockOf(runId), { create: true, write: true });
      lock.lockSync(true);
      return Promise.resolve(() => {
        lock.close();
        Deno.removeSync(lockOf(runId));
      });
    },
    async isHeld(runId) {
      using lock = await Deno.open(lockOf(runId)).catch(() => null);
      return lock !== null && !lock.tryLockSync(false);
    },
  };
}
