// One SQLite file for all checkpoints of a repository. docs/undo.md describes its tables.
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import type { Bytes } from "../base/bytes.ts";
import { attempt, Failed } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { compress } from "../store/codec.ts";
import { connectToRead, connectToWrite, pragma } from "../store/sqlite-file.ts";
import { findRepository, isTracked } from "../workspace/git.ts";
import { dataFolder, makePrivateFolder, ownFolder, privateFolder, workspaceKey } from "../workspace/paths.ts";
import { hashesIn, hashOf, type State } from "./state.ts";

const TABLES = `
  create table if not exists contents (hash text primary key, compressed integer not null, bytes blob not null);
  create table if not exists folders (
    workspace text not null, path text not null, entries text not null, primary key (workspace, path));
  create table if not exists runs (
    id text primary key, workspace text not null, ended integer not null default 0,
    calls text not null default '[]', left_out text not null default '[]', commits text not null default '[]',
    undone integer not null default 0, undone_at integer not null default 0);
  create table if not exists changes (
    seq integer primary key autoincrement, run text not null, path text not null, step integer,
    before text not null, after text not null, undone integer not null default 0);
  create index if not exists changes_by_run on changes (run, path);
`;

/** A stream takes longer to set up than a small file is worth. */
const MIN_BYTES_TO_COMPRESS = 8192;
const MAX_PENDING_BYTES = 16 * 2 ** 20;

/** What a run did to a path with nobody else in between. `step` is the last call that had a part in it. */
export interface Transition {
  path: string;
  before: State;
  after: State;
  step: number | null;
}

export interface StoredTransition extends Transition {
  seq: number;
  /** An undo has taken it back, or was about to. */
  undone: 0 | 1;
}

/** A call that may be changing things. */
export interface OpenCall {
  step: number;
  startedAt: number;
  /** The newest transition, of any run, when it began. */
  seq: number;
  /** The length of HEAD's reflog when it began. */
  reflog: number;
  /** For an edit: its file and the folders above it, as they were. Absent where it may change anything. */
  targets?: [path: string, state: State][];
}

export interface StoredRun {
  id: string;
  /** The folders and files that its checkpoint left out. */
  leftOut: string[];
  /** How it moved HEAD, in the words of the reflog. */
  commits: string[];
  isUndone: boolean;
  /** When it was last undone, or brought back. */
  undoneAt: number;
}

function fileIn(folder: string): string {
  return join(ownFolder(join(folder, "checkpoints")), "checkpoints.db");
}

/** The store that a workspace had before `git init`, unless it came with a clone. */
function fromBeforeGit(root: string): string | undefined {
  const [repository, file] = [findRepository(root), fileIn(dataFolder(root))];
  return repository && entryAt(file) && !isTracked(repository, file) ? file : undefined;
}

export class Store implements Disposable {
  /** Tells this workspace from the repository's others, and stays the same when the repository is moved. */
  readonly workspace: string;
  /** The bytes of the contents that this connection has added. */
  addedBytes = 0;
  readonly #statements = new Map<string, StatementSync>();
  readonly #pending = new Map<string, [compressed: number, bytes: Bytes]>();
  #pendingBytes = 0;

  private constructor(readonly root: string, readonly file: string, private database: DatabaseSync) {
    this.workspace = workspaceKey(root);
  }

  static async open(root: string): Promise<Store> {
    const file = fileIn(makePrivateFolder(root));
    const earlier = fromBeforeGit(root);
    if (earlier && !entryAt(dirname(file))) Deno.renameSync(dirname(earlier), dirname(file));
    Deno.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // SQLite gives its journal the same mode. Closing a file drops the locks that this process has on it.
    if (!entryAt(file)) attempt(() => Deno.writeTextFileSync(file, "", { createNew: true, mode: 0o600 }));
    const store = new Store(root, file, await connectToWrite(file, connectToRead(file)));
    try {
      if (!store.get("select 1 from sqlite_schema")) store.transaction(() => store.database.exec(TABLES));
      return store;
    } catch (error) {
      store[Symbol.dispose]();
      throw error;
    }
  }

  /** Undefined where nothing has been saved yet. */
  static async existing(root: string): Promise<Store | undefined> {
    const exists = entryAt(fileIn(privateFolder(root))) || fromBeforeGit(root);
    return exists ? await Store.open(root) : undefined;
  }

  /** History's code chooses another journal on a network mount. */
  get isLocal(): boolean {
    return pragma(this.database, "journal_mode") === "wal";
  }

  get size(): number {
    return Number(pragma(this.database, "page_count")) * Number(pragma(this.database, "page_size"));
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statements.getOrInsertComputed(sql, () => this.database.prepare(sql)).all(
      ...values,
    ) as Row[];
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  execute(sql: string, ...values: SQLInputValue[]): void {
    this.all(sql, ...values);
  }

  /** Also writes the contents that have been kept since the last one, as `work` may name them. */
  transaction(work?: () => void): void {
    this.execute("begin immediate");
    try {
      for (const [hash, row] of this.#pending) {
        this.execute("insert or ignore into contents values (?, ?, ?)", hash, ...row);
      }
      work?.();
      this.execute("commit");
    } catch (error) {
      // On a full disk SQLite has rolled back already.
      attempt(() => this.execute("rollback"));
      throw error;
    }
    this.#pending.clear();
    this.#pendingBytes = 0;
  }

  /** Keeps a file's content, and gives its hash. */
  readonly keep = async (bytes: Bytes): Promise<string> => {
    const hash = await hashOf(bytes);
    if (this.get("select 1 from contents where hash = ?", hash)) return hash;
    // node:sqlite binds an empty array as null.
    const isCompressed = bytes.length >= MIN_BYTES_TO_COMPRESS || bytes.length === 0;
    const stored = isCompressed ? await compress(bytes) : bytes;
    this.#pending.set(hash, [Number(isCompressed), stored]);
    this.addedBytes += stored.length;
    if ((this.#pendingBytes += stored.length) > MAX_PENDING_BYTES) this.transaction();
    return hash;
  };

  async content(hash: string): Promise<Bytes> {
    const row = this.get<{ compressed: number; bytes: Bytes }>("select * from contents where hash = ?", hash);
    const bytes = row?.compressed
      ? await new Response(new Blob([row.bytes]).stream().pipeThrough(new DecompressionStream("gzip")))
        .bytes()
      : row?.bytes;
    if (bytes && await hashOf(bytes) === hash) return bytes;
    throw new Failed("PARSE_ERROR", `Its saved copy in ${this.file} is damaged.`);
  }

  /** Undefined where it saved nothing in this workspace. */
  run(id: string): StoredRun | undefined {
    const row = this.get<{ left_out: string; commits: string; undone: number; undone_at: number }>(
      "select * from runs where id = ? and workspace = ?",
      id,
      this.workspace,
    );
    return row && {
      id,
      leftOut: JSON.parse(row.left_out),
      commits: JSON.parse(row.commits),
      isUndone: row.undone === 1,
      undoneAt: row.undone_at,
    };
  }

  /** By path, and in order. A path has several where somebody else changed it between two calls. */
  transitions(run: string): StoredTransition[] {
    return this.all("select * from changes where run = ? and before != after order by path, seq", run);
  }

  /** The contents that any run has changed or deleted. */
  replacedFiles(): { path: string; hash: string }[] {
    return this.all<Transition>("select distinct path, before from changes where before like 'file:%'")
      .flatMap(({ path, before }) => hashesIn(before).map((hash) => ({ path, hash })));
  }

  latestRunWithChanges(): string | undefined {
    return this.get<{ id: string }>(
      "select id from changes join runs on id = run where workspace = ? and before != after order by seq desc limit 1",
      this.workspace,
    )?.id;
  }

  /** A process holds a lock on this file for as long as its run goes on. */
  lockFile(run: string): string {
    return join(dirname(this.file), `${run}.lock`);
  }

  /** Undefined where another process has it. */
  tryLock(run: string): Deno.FsFile | undefined {
    const file = Deno.openSync(this.lockFile(run), { create: true, write: true, mode: 0o600 });
    if (file.tryLockSync(true)) return file;
    file.close();
  }

  /** Frees the contents that nothing names. A run that is going on may need any, so then all stay. */
  collectGarbage(): void {
    this.transaction(() => {
      for (const { id } of this.all<{ id: string }>("select id from runs where not ended")) {
        using lock = this.tryLock(id);
        if (!lock) return;
      }
      const holders = this.all<{ text: string }>(`
        select entries as text from folders union all select calls from runs
        union all select before || ' ' || after from changes`);
      const needed = new Set(holders.flatMap(({ text }) => hashesIn(text)));
      for (const { hash } of this.all<{ hash: string }>("select hash from contents")) {
        if (!needed.has(hash)) this.execute("delete from contents where hash = ?", hash);
      }
    });
  }

  [Symbol.dispose](): void {
    this.database.close();
  }
}

/** Removes the checkpoints of these runs, of any workspace in the repository. Gives the bytes that this freed. */
export async function removeCheckpoints(root: string, runs: string[]): Promise<number> {
  using store = await Store.existing(root);
  if (!store) return 0;
  const size = store.size;
  store.transaction(() => {
    for (const id of runs) {
      store.execute("delete from changes where run = ?", id);
      store.execute("delete from runs where id = ?", id);
      attempt(() => Deno.removeSync(store.lockFile(id)));
    }
    store.execute("delete from folders where workspace not in (select workspace from runs)");
  });
  store.collectGarbage();
  return Math.max(0, size - store.size);
}
