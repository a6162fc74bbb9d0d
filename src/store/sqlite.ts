import type { StatementSync } from "node:sqlite";
import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { join } from "../base/path.ts";
import { type Engine, type Query, type Release, type Sql, sql } from "./engine.ts";
import type { Connection } from "./sqlite-file.ts";
import { connectToRead, connectToWrite, explainSqliteError, pragma } from "./sqlite-file.ts";

export const HISTORY_FILE = "history.db";

/** The milliseconds of the file's modification time as ivralo leaves it. Another program's write breaks that seal. */
const SEAL_MS = 1;

/** History in a file in `folder`. The file is made if it is not there. */
export class SqliteEngine implements Engine {
  readonly kind = "sqlite";
  readonly isOwn = sql`true`;
  readonly isTouched: boolean;
  readonly place: string;
  readonly #statements = new Map<string, StatementSync>();
  #connection: Connection;
  #allowsWrites = false;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private folder: string, readonly scope = "") {
    this.place = join(folder, HISTORY_FILE);
    this.isTouched = Number(entryAt(this.place)?.mtime) % 1000 !== SEAL_MS;
    try {
      this.#connection = connectToRead(this.place);
    } catch (error) {
      throw this.explain(error);
    }
  }

  readonly query = <Row>({ text, values }: Sql): Promise<Row[]> =>
    Promise.try(() => {
      const statement = this.#statements.getOrInsertComputed(text, () =>
        this.#connection.database.prepare(text));
      return statement.all(...values) as Row[];
    });

  async allowWrites(): Promise<void> {
    this.#statements.clear();
    this.#connection = { database: await connectToWrite(this.place, this.#connection), isWritable: true };
    this.#allowsWrites = true;
  }

  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const result = this.#turn.then(async () => {
      // A transaction that takes the write lock only later cannot wait for it, and fails at once.
      await this.query(sql`begin immediate`);
      try {
        const value = await work(this.query);
        await this.query(sql`commit`);
        return value;
      } catch (error) {
        // After some errors, such as a full disk, SQLite has rolled back by itself.
        if (this.#connection.database.isTransaction) await this.query(sql`rollback`);
        throw error;
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  hold(runId: string): Promise<Release> {
    return Promise.resolve(lockRun(this.folder, runId));
  }

  isHeld(runId: string): Promise<boolean> {
    return Promise.resolve(isRunLocked(this.folder, runId));
  }

  async scrub(): Promise<void> {
    await this.transaction(() => Promise.resolve(removeStaleLocks(this.folder)));
    await this.query(sql`pragma wal_checkpoint(truncate)`);
  }

  size(): Promise<number> {
    const { database } = this.#connection;
    return Promise.resolve(Number(pragma(database, "page_count")) * Number(pragma(database, "page_size")));
  }

  explain(error: unknown): Error {
    return explainSqliteError(this.place, error);
  }

  async close(): Promise<void> {
    await this.#turn;
    const { database } = this.#connection;
    if (!database.isOpen) return;
    database.close();
    const seal = new Date(Math.floor(Date.now() / 1000) * 1000 + SEAL_MS);
    if (this.#allowsWrites) attempt(() => Deno.utimeSync(this.place, seal, seal));
  }
}

// A run is going on while a file named for it is locked. The system drops the lock when its process
// dies, however it dies.
const LOCK_NAME = /^[0-9a-f]{32}\.lock$/;

/** Call it with the database's write lock, or another's new file could be removed before it is locked. */
function lockRun(folder: string, runId: string): Release {
  removeStaleLocks(folder);
  const path = join(folder, `${runId}.lock`);
  const lock = Deno.openSync(path, { createNew: true, write: true });
  lock.lockSync(true);
  return () => {
    lock.close();
    discard(path);
  };
}

function isRunLocked(folder: string, runId: string): boolean {
  return isLocked(folder, `${runId}.lock`);
}

/** As for `lockRun`, call it with the write lock. */
function removeStaleLocks(folder: string): void {
  for (const { name } of Deno.readDirSync(folder)) {
    if (LOCK_NAME.test(name) && !isLocked(folder, name)) discard(join(folder, name));
  }
}

function isLocked(folder: string, name: string): boolean {
  const path = join(folder, name);
  try {
    if (!LOCK_NAME.test(name) || !Deno.lstatSync(path).isFile) return false;
    using lock = Deno.openSync(path);
    return !lock.tryLockSync(false);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

/** Another process may be first. A file that is not locked does no harm in any case. */
function discard(path: string): void {
  attempt(() => Deno.removeSync(path));
}
