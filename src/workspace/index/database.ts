// The index is a cache beside the history. Whatever is wrong with it, it is made again.
import { DatabaseSync } from "node:sqlite";
import { sha256 } from "../../base/bytes.ts";
import { Failed } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { join } from "../../base/path.ts";
import { sleep, type Yield } from "../../base/time.ts";
import { makePrivateFolder, workspaceKey } from "../paths.ts";

const FORMAT = 1;
const ATTEMPTS = 3;
const LOCK_POLL_MS = 50;
/** The second is for an id that damage has made too large for JavaScript. */
const INDEX_ERRORS = ["ERR_SQLITE_ERROR", "ERR_OUT_OF_RANGE"];

/** An entry's rowid is its file's or run's id, shifted by this much, plus its place there. */
export const PLACE_BITS = 20;

// The FTS tables are contentless: they say where a word is, and keep no text.
const TABLES = `
  create table files (id integer primary key, file text not null unique, stamp text not null);
  create virtual table passages using fts5(name, terms, content='', contentless_delete=1, tokenize='porter ascii');
  create table runs (seq integer primary key, id text not null, session text not null, open integer not null);
  create index open_runs on runs (seq) where open;
  create virtual table run_texts using fts5(terms, content='', contentless_delete=1, tokenize='ascii');
  pragma user_version = ${FORMAT};
`;

/** Has the index to itself while `use` runs. If it proves damaged or is deleted, `use` runs again on a new one. */
export async function withIndex<T>(
  root: string,
  yieldTurn: Yield,
  use: (db: DatabaseSync) => Promise<T>,
): Promise<T> {
  for (let attempt = 1;; attempt++) {
    const path = join(makePrivateFolder(root), await indexName(root));
    const files = [path, `${path}-journal`];
    // A cloned repository may have put links in their place.
    removeAll([...files, `${path}.lock`].filter((file) => entryAt(file)?.isFile === false));
    using _ = await locked(`${path}.lock`, yieldTurn);
    try {
      using db = new DatabaseSync(path);
      db.exec("pragma synchronous = normal; pragma trusted_schema = off; pragma temp_store = memory");
      if (db.prepare("pragma user_version").get()?.user_version !== FORMAT) {
        db.exec(`begin; ${TABLES} commit`);
      }
      return await use(db);
    } catch (error) {
      const { code = "", message } = error as Error & { code?: string };
      if (!INDEX_ERRORS.includes(code)) throw error;
      // node:sqlite gives many of its errors no number, only SQLite's words.
      if (message.includes("disk is full")) {
        throw new Failed("RESOURCE_EXHAUSTED", `The disk has no room for the index in ${path}. Free some.`);
      }
      if (attempt === ATTEMPTS) {
        throw new Failed("UNAVAILABLE", `Cannot make the index in ${path}: ${message}.`);
      }
      removeAll(files);
    }
  }
}

async function indexName(root: string): Promise<string> {
  const key = workspaceKey(root);
  return key ? `index.db-${(await sha256(new TextEncoder().encode(key))).slice(0, 16)}` : "index.db";
}

/** Holds a lock until the file is closed, or this process dies. */
async function locked(path: string, yieldTurn: Yield): Promise<Deno.FsFile> {
  while (true) {
    const lock = Deno.openSync(path, { create: true, write: true });
    if (lock.tryLockSync(true)) return lock;
    lock.close();
    await sleep(LOCK_POLL_MS);
    await yieldTurn("waiting for another search to bring the index up to date");
  }
}

function removeAll(paths: string[]): void {
  for (const path of paths.filter(entryAt)) Deno.removeSync(path, { recursive: true });
}

const COMMIT_EVERY_MS = 2000;

/** Does `work` for each item in a few large transactions, so that a cancelled update keeps most of its work. */
export async function inBatches<T>(
  db: DatabaseSync,
  items: Iterable<T> | AsyncIterable<T>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  let begunAt = performance.now();
  db.exec("begin");
  for await (const item of items) {
    await work(item);
    if (performance.now() - begunAt < COMMIT_EVERY_MS) continue;
    db.exec("commit; begin");
    begunAt = performance.now();
  }
  db.exec("commit");
}

/** A function that removes the entries of one file or run. */
export function entryRemover(db: DatabaseSync, table: "passages" | "run_texts"): (id: number) => void {
  const remove = db.prepare(
    `delete from ${table} where rowid >= :id << ${PLACE_BITS} and rowid < (:id + 1) << ${PLACE_BITS}`,
  );
  return (id) => void remove.run({ id });
}
