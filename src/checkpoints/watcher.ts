import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { waitAtMost } from "../base/time.ts";

const SYNC_TIMEOUT_MS = 1000;

/** Says in which folders nothing has happened, so that a scan can pass them over. */
export class Watcher implements AsyncDisposable {
  readonly #touched = new Set<string>();
  readonly #listening: Promise<void>;
  #hasLostTrack = false;
  #marks = 0;
  #awaited: { mark: string; resolve(): void } | undefined;

  private constructor(readonly folders: Set<string>, private events: Deno.FsWatcher, private own: string) {
    this.#listening = this.#listen().catch(() => this.#loseTrack());
  }

  /** Undefined where the system has no room for it. Only Linux can watch many single folders cheaply. */
  static start(paths: string[]): Watcher | undefined {
    const own = Deno.build.os === "linux" && attempt(() => Deno.makeTempDirSync({ prefix: "ivralo-watch-" }));
    if (!own) return undefined;
    const folders = paths.filter((path) => entryAt(path)?.isDirectory);
    const events = attempt(() => Deno.watchFs([own, ...folders], { recursive: false }));
    if (events) return new Watcher(new Set(folders), events, own);
    Deno.removeSync(own);
  }

  /** The folders with no event since the last call. Undefined where events may have been lost. */
  async quietFolders(): Promise<Set<string> | undefined> {
    if (this.#hasLostTrack) return undefined;
    // Events come in order, so once that of a file of our own is here, so are all earlier ones.
    const mark = join(this.own, String(++this.#marks));
    const arrived = new Promise<void>((resolve) => this.#awaited = { mark, resolve });
    attempt(() => Deno.writeTextFileSync(mark, ""));
    if (!await waitAtMost(SYNC_TIMEOUT_MS, arrived) || this.#hasLostTrack) return undefined;
    const quiet = this.folders.difference(this.#touched);
    this.#touched.clear();
    return quiet;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    attempt(() => this.events.close());
    await this.#listening;
    attempt(() => Deno.removeSync(this.own, { recursive: true }));
  }

  async #listen(): Promise<void> {
    for await (const { paths, flag } of this.events) {
      // A watch stays with a folder that is moved or replaced, not with its path.
      if (flag === "rescan" || paths.some((path) => this.folders.has(path))) return this.#loseTrack();
      for (const path of paths) {
        if (path === this.#awaited?.mark) this.#awaited.resolve();
        else this.#touched.add(dirname(path));
      }
    }
  }

  #loseTrack(): void {
    this.#hasLostTrack = true;
    this.#awaited?.resolve();
  }
}
