// What one run changes. Things are saved before each call and compared after it, so that what changes between
// two calls is known to be somebody else's work.
import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { join } from "../base/path.ts";
import type { Yield } from "../base/time.ts";
import { findRepository, type Repository } from "../workspace/git.ts";
import { MAX_FILES, Scanner } from "./scanner.ts";
import { changedAt, foldersAbove, type State, stateAt } from "./state.ts";
import type { OpenCall, Store, StoredTransition } from "./store.ts";
import { type Difference, MAX_COPY_GIB, Tree } from "./tree.ts";

/** During a call the lock file is touched this often, so that it tells when the process was killed. */
const HEARTBEAT_MS = 25;
/** How long after the last heartbeat a change still counts as the killed run's. */
const AFTER_HEARTBEAT_MS = 100;
/** File systems round times down by up to this much. */
const ROUNDING_MS = 2000;
const CLOCK_TICK_MS = 20;
const MAX_LEFT_OUT_NAMED = 100;
/** A run frees unused contents once it has added this share of the store, as that takes time by the store's size. */
const GARBAGE_SHARE = 0.02;

const neverYield: Yield = () => Promise.resolve();

/** Its methods must be called one at a time. */
export class Checkpoint implements Disposable {
  #calls: OpenCall[] = [];
  #tree: Tree | undefined;
  /** The newest transition, of any run, when the tree was last brought up to date. */
  #treeSeq = 0;
  #heartbeat: ReturnType<typeof setInterval> | undefined;
  /** Set for a run that was killed. */
  #killedAt: number | undefined;
  #repository: Repository | undefined;
  readonly #isLocal: boolean;

  private constructor(
    private store: Store,
    private run: string,
    private scanner: Scanner,
    private lock: Deno.FsFile,
  ) {
    this.#isLocal = store.isLocal;
  }

  static async start(store: Store, run: string, scanner: Scanner): Promise<Checkpoint> {
    await Checkpoint.finishKilled(store);
    const checkpoint = new Checkpoint(store, run, scanner, store.tryLock(run)!);
    store.execute("insert into runs (id, workspace) values (?, ?)", run, store.workspace);
    return checkpoint;
  }

  /** Works out what the last calls of this workspace's killed runs did, from the times of the files. */
  static async finishKilled(store: Store): Promise<void> {
    const open = "select id, calls from runs where not ended and workspace = ?";
    for (const { id } of store.all<{ id: string }>(open, store.workspace)) {
      const killedAt = entryAt(store.lockFile(id))?.mtime?.getTime();
      using lock = store.tryLock(id);
      const row = lock && store.get<{ calls: string }>(`${open} and id = ?`, store.workspace, id);
      if (!row) continue;
      const calls: OpenCall[] = JSON.parse(row.calls);
      const tree = new Tree(store, (calls[0]?.startedAt ?? 0) - CLOCK_TICK_MS);
      await using scanner = new Scanner(store.root, tree.covered());
      const checkpoint = new Checkpoint(store, id, scanner, lock);
      checkpoint.#calls = calls;
      checkpoint.#tree = tree;
      checkpoint.#treeSeq = calls[0]?.seq ?? 0;
      checkpoint.#killedAt = killedAt ?? calls.at(-1)?.startedAt;
      for (const { step } of calls) await checkpoint.end(step);
      checkpoint.finish();
    }
  }

  /** What the user should know of a workspace that is too large to be saved whole. */
  get shortfall(): string | undefined {
    if (this.scanner.isOverLimit) return `over ${MAX_FILES / 1000} thousand files`;
    return this.#tree?.isOverLimit ? `over ${MAX_COPY_GIB} GiB of files` : undefined;
  }

  /** Saves what a call may change: `file` if it is an edit, or else the workspace. */
  async begin(step: number, file: string | undefined, yieldTurn: Yield): Promise<void> {
    const isFirstScan = file === undefined && !this.#tree;
    let scanned: Difference[] | undefined;
    // What a running command has changed so far must be recorded, even if this call is cancelled.
    if (this.#commands.length > 0) scanned = await this.#scan(neverYield);
    else if (file === undefined) scanned = await this.#scan(yieldTurn);
    const targets = file === undefined ? undefined : await this.#statesOf([...foldersAbove(file), file]);
    this.#write(() => {
      if (scanned) this.#claimScanned(scanned);
      if (isFirstScan) this.#set("left_out", this.#tree!.leftOut().slice(0, MAX_LEFT_OUT_NAMED));
      const reflog = this.#reflog()?.size ?? 0;
      this.#calls.push({ step, startedAt: Date.now(), seq: this.#newestSeq(), reflog, targets });
    });
    this.#beat();
    this.#heartbeat ??= setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  /** Records what a call changed. An edit that failed changed nothing, whatever its file looks like now. */
  async end(step: number, hasFailed = false): Promise<void> {
    const call = this.#calls.find((each) => each.step === step);
    if (!call) return;
    const scanned = call.targets ? undefined : await this.#scan(neverYield);
    const targets = hasFailed ? [] : call.targets ?? [];
    const now = new Map(await this.#statesOf(targets.map(([path]) => path)));
    const edited = targets.map(([path, before]) => ({ path, before, after: now.get(path)! }));
    this.#write(() => {
      if (scanned) this.#claimScanned(scanned);
      if (scanned) this.#recordCommits(call);
      this.#claim(edited.filter(({ before, after }) => before !== after), call.seq, step);
      this.#calls = this.#calls.filter((each) => each !== call);
    });
    if (this.#calls.length === 0) this.#stopHeartbeat();
  }

  finish(): void {
    const { store, run } = this;
    store.execute("update runs set ended = 1 where id = ?", run);
    attempt(() => Deno.removeSync(store.lockFile(run)));
    if (store.addedBytes > store.size * GARBAGE_SHARE) store.collectGarbage();
  }

  [Symbol.dispose](): void {
    this.#stopHeartbeat();
    this.lock.close();
  }

  /** The open calls that may change anything. */
  get #commands(): OpenCall[] {
    return this.#calls.filter(({ targets }) => !targets);
  }

  async #scan(yieldTurn: Yield): Promise<Difference[]> {
    if (!this.#tree) {
      this.#tree = new Tree(this.store, Date.now() - CLOCK_TICK_MS);
      if (this.#isLocal) this.scanner.expect(this.#tree.outline);
    }
    return await this.#tree.update(await this.scanner.scan(yieldTurn, this.#isLocal), yieldTurn);
  }

  #statesOf(paths: string[]): Promise<[string, State][]> {
    const { root, keep } = this.store;
    return Promise.all(paths.map(async (path) => [path, await stateAt(root, path, keep)]));
  }

  #write(work: () => void): void {
    const { store, run } = this;
    store.transaction(() => {
      work();
      this.#set("calls", this.#calls);
      // If another run is killed in its call, the stored tree must still be the one from before that call.
      const busy = "select 1 from runs where not ended and calls != '[]' and workspace = ? and id != ?";
      if (!store.get(busy, store.workspace, run)) this.#tree?.write();
    });
  }

  #claimScanned(differences: Difference[]): void {
    const [command, ...others] = this.#commands;
    if (command) this.#claim(differences, this.#treeSeq, others.length === 0 ? command.step : null);
    this.#treeSeq = this.#newestSeq();
  }

  /** Records differences as this run's, less what other calls and runs have recorded after `seq`. */
  #claim(differences: Difference[], seq: number, step: number | null): void {
    if (differences.length === 0) return;
    const { store, run } = this;
    const meanwhile = store.all<StoredTransition>(
      "select path, after from changes join runs on id = run where seq > ? and workspace = ? order by seq",
      seq,
      store.workspace,
    );
    const recorded = new Map(meanwhile.map(({ path, after }) => [path, after]));
    for (const { path, after, ...difference } of differences) {
      let before = recorded.get(path) ?? difference.before;
      if (before === after || !this.#wasAliveFor(path, after)) continue;
      const last = store.get<StoredTransition>(
        "select * from changes where run = ? and path = ? order by seq desc limit 1",
        run,
        path,
      );
      if (last?.after === before) {
        store.execute("delete from changes where seq = ?", last.seq);
        before = last.before;
      }
      const values = [run, path, step, before, after];
      store.execute("insert into changes (run, path, step, before, after) values (?, ?, ?, ?, ?)", ...values);
    }
  }

  /** A deletion has no time, and a folder's moves with its files. To undo those overwrites nothing. */
  #wasAliveFor(path: string, after: State): boolean {
    if (this.#killedAt === undefined || after === "absent") return true;
    const info = entryAt(join(this.store.root, path));
    if (!info || info.isDirectory) return true;
    const time = changedAt(info);
    return time >= this.#calls[0]!.startedAt - ROUNDING_MS && time <= this.#killedAt + AFTER_HEARTBEAT_MS;
  }

  #recordCommits({ reflog: length }: OpenCall): void {
    const reflog = this.#reflog();
    if (!reflog || reflog.size <= length) return;
    const added = new TextDecoder().decode(Deno.readFileSync(reflog.path).subarray(length));
    const moves = added.matchAll(/^(\w+) (\w+) .* (\d+) [-+]\d+\t(.*)$/gm)
      .filter(([, from, to, seconds]) =>
        from !== to && Number(seconds) * 1000 <= (this.#killedAt ?? Infinity)
      )
      .map(([, , to, , message]) => `${to!.slice(0, 7)} ${message}`);
    this.#set("commits", [...new Set([...this.store.run(this.run)?.commits ?? [], ...moves])]);
  }

  /** A command may have made the repository. */
  #reflog(): { path: string; size: number } | undefined {
    const repository = this.#repository ??= findRepository(this.store.root);
    const path = repository && join(repository.own, "logs", "HEAD");
    return path ? { path, size: entryAt(path)?.size ?? 0 } : undefined;
  }

  #newestSeq(): number {
    return this.store.get<{ seq: number | null }>("select max(seq) as seq from changes")?.seq ?? 0;
  }

  #set(column: "calls" | "left_out" | "commits", list: unknown[]): void {
    this.store.execute(`update runs set ${column} = ? where id = ?`, JSON.stringify(list), this.run);
  }

  #beat(): void {
    attempt(() => this.lock.utimeSync(new Date(), new Date()));
  }

  #stopHeartbeat(): void {
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
  }
}
