// Opening history's file: first so that nothing changes, and for writing only once its format is known.
import { DatabaseSync } from "node:sqlite";
import { attempt, Failed, failureOf, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { dirname } from "../base/path.ts";
import { sleep } from "../base/time.ts";
import { CorruptionError } from "./engine.ts";

const LOCK_WAIT_MS = 60_000;

export interface Connection {
  database: DatabaseSync;
  /** False where writing needs a new connection. */
  isWritable: boolean;
}

export function connectToRead(path: string): Connection {
  refuseLinks(path);
  // The last connection to close folds the log into the file and removes it, unless it is read-only.
  // That is how to leave no log where there was none, and how to leave alone one that is there.
  const hasLog = Boolean(entryAt(`${path}-wal`)?.size);
  try {
    return { database: connect(path, hasLog), isWritable: !hasLog };
  } catch (error) {
    if (hasLog || !entryAt(path) || !CANNOT_WRITE.test(failureOf(error).message)) throw error;
    return { database: copyInMemory(path), isWritable: false };
  }
}

/** Takes over the connection that has been reading. */
export async function connectToWrite(path: string, reading: Connection): Promise<DatabaseSync> {
  const folder = dirname(path);
  const { dev, mode } = Deno.lstatSync(folder);
  // Some file systems have no modes to set.
  if (mode !== null && mode & 0o077) await Deno.chmod(folder, 0o700).catch(() => {});

  if (!reading.isWritable) reading.database.close();
  for (const deadline = Date.now() + LOCK_WAIT_MS;;) {
    const database = reading.database.isOpen ? reading.database : connect(path, false);
    try {
      await chooseJournalMode(database, folder, dev | 0 || 1);
      const durability = pragma(database, "journal_mode") === "wal" ? "normal" : "full";
      database.exec(`pragma synchronous = ${durability}; pragma secure_delete = on`);
      return database;
    } catch (error) {
      // A change of journal does not wait its turn as other writes do, and any open connection is in its way.
      database.close();
      if (!BUSY.test(failureOf(error).message) || Date.now() > deadline) throw error;
      await sleep(Math.random() * 20);
    }
  }
}

export function pragma(database: DatabaseSync, name: string): unknown {
  return Object.values(database.prepare(`pragma ${name}`).get() ?? {})[0];
}

/** A cloned repository may bring a `.ivralo` of its own. */
function refuseLinks(path: string): void {
  const link = ["", "-wal", "-shm", "-journal"].map((ending) => path + ending)
    .find((file) => entryAt(file)?.isFile === false);
  if (link) {
    throw new Failed("PERMISSION_DENIED", `${link} is a link or a folder, not a file of its own. Remove it.`);
  }
}

function connect(path: string, readOnly: boolean): DatabaseSync {
  const database = new DatabaseSync(path, { readOnly, timeout: LOCK_WAIT_MS });
  try {
    return validated(database);
  } catch (error) {
    database.close();
    throw error;
  }
}

/** SQLite cannot read a file in WAL mode without making others beside it, which a read-only disk refuses. */
function copyInMemory(path: string): DatabaseSync {
  const database = new DatabaseSync(":memory:") as DatabaseSync & { deserialize(image: Uint8Array): void };
  // These two bytes of the header say "WAL" with a 2.
  database.deserialize(Deno.readFileSync(path).fill(1, 18, 20));
  return validated(database);
}

/** A planted trigger could drop what is written, and a view in a table's place could never end. */
function validated(database: DatabaseSync): DatabaseSync {
  const planted = database.prepare(
    "select 1 from sqlite_schema where type = 'trigger' or type = 'view' and name like 'ivralo%'",
  ).get();
  if (planted) throw new CorruptionError("it holds a trigger or a view that ivralo did not make");
  return database;
}

/** WAL needs memory that all writers share, so between machines it would ruin the file. */
async function chooseJournalMode(database: DatabaseSync, folder: string, device: number): Promise<void> {
  // Asking what kind of disk this is takes long, so the file notes the device that it was asked for.
  if (pragma(database, "user_version") === device) return;
  const { mayBeNetworkMount } = await import("./network-mount.ts");
  const journal = mayBeNetworkMount(folder) ? "delete" : "wal";
  // An empty file has nothing to lose, and would be synced eight times here.
  if (pragma(database, "page_count") === 0) database.exec("pragma synchronous = off");
  // `auto_vacuum` gives free pages back to the disk, if it is set before anything else is written.
  database.exec(
    `pragma auto_vacuum = full; pragma journal_mode = ${journal}; pragma user_version = ${device}`,
  );
}

// node:sqlite gives many of its errors no code, only SQLite's words.
const BUSY = /database is (locked|busy)|locking protocol/;
const CANNOT_WRITE = /readonly database|unable to open database|disk I\/O error/;
const FULL = /disk is full/;
const FULL_BELOW_BYTES = 64 * 1024;
const DAMAGED = /malformed|not a database|unsupported file format|no such (table|column)|already exists/;

export function explainSqliteError(place: string, error: unknown): Error {
  if (error instanceof Failed || error instanceof UsageError) return error;
  const { code, message } = failureOf(error);
  const cause = message.replace(/ in [a-z]+ .*at offset \d+$/s, "");
  if (error instanceof CorruptionError || DAMAGED.test(cause)) {
    return new Failed(
      "PARSE_ERROR",
      `The history in ${place} is damaged: ${cause}. Nothing was deleted. ` +
        "Restore it from a backup, or move history.db* elsewhere to start a new one.",
    );
  }
  if (code === "RESOURCE_EXHAUSTED" || FULL.test(cause) || CANNOT_WRITE.test(cause) && isOnFullDisk(place)) {
    return new Failed(
      "RESOURCE_EXHAUSTED",
      `There is no room for the history in ${place}: ${cause}. What was stored is safe. Free some disk space.`,
    );
  }
  const advice = BUSY.test(cause)
    ? "Close the program that is writing to it, and try again."
    : "Check that you may write to that folder, and that no quota is used up.";
  return new Failed(
    code === "INTERNAL" ? "UNAVAILABLE" : code,
    `Cannot use the history in ${place}: ${cause}. Nothing was deleted. ${advice}`,
  );
}

/** Where the files beside the database do not fit, SQLite reports only an I/O error. */
function isOnFullDisk(file: string): boolean {
  // An import would slow down every start.
  const disk = attempt(() => globalThis.process.getBuiltinModule("node:fs").statfsSync(dirname(file)));
  return disk !== undefined && disk.bavail * disk.bsize < FULL_BELOW_BYTES;
}
