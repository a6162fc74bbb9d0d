import { entryAt } from "../base/files.ts";
import { sep } from "../base/path.ts";
import type { Yield } from "../base/time.ts";
import type { Listing } from "./scanner.ts";
import { MAX_FILE_MIB, readState, stampOf, type State } from "./state.ts";
import type { Store, Transition } from "./store.ts";

/** A file that changed this lately may change again without its stamp showing it. */
const UNSETTLED_MS = 2000;
const FILES_AT_ONCE = 16;
/** Once one update has copied this much, it goes on with small files alone. */
export const MAX_COPY_GIB = 2;
const SMALL_FILE_BYTES = 256 * 1024;

type Entry = [name: string, stamp: string, state: State];
export type Difference = Omit<Transition, "step">;

const isFolder = (stamp: string): stamp is State => stamp === "ignored" || stamp.startsWith("folder:");
const inodeOf = (stamp: string): string => stamp.slice(0, stamp.indexOf(":"));

/** The workspace as it was last saved. It outlives the run, so that the next reads only what has changed. */
export class Tree {
  /** Some files were left out for coming after `MAX_COPY_GIB`. */
  isOverLimit = false;
  readonly #folders: Map<string, Entry[]>;
  readonly #listings = new WeakSet<Listing>();
  readonly #unwritten = new Set<string>();

  /** A file that was made before `startedAt` is no work of the run. */
  constructor(private store: Store, private startedAt: number) {
    const rows = store.all<{ path: string; entries: string }>(
      "select path, entries from folders where workspace = ?",
      store.workspace,
    );
    this.#folders = new Map(rows.map(({ path, entries }) => [path, JSON.parse(entries)]));
  }

  /** Saves what the scan shows to be new, and gives how it differs from what was saved before. */
  async update(listings: Map<string, Listing>, yieldTurn: Yield): Promise<Difference[]> {
    const update = new Update(this.store, this.startedAt);
    for (const folder of new Set([...listings.keys(), ...this.#folders.keys()])) {
      const [listing, old] = [listings.get(folder), this.#folders.get(folder)];
      if (listing && this.#listings.has(listing)) continue;
      if (listing) this.#listings.add(listing);
      if (old && old.length === listing?.size && old.every(([name, stamp]) => listing.get(name) === stamp)) {
        continue;
      }
      const entries = await update.folder(folder, old ?? [], listing ?? new Map(), yieldTurn);
      if (listing) this.#folders.set(folder, entries);
      else this.#folders.delete(folder);
      this.#unwritten.add(folder);
    }
    this.isOverLimit ||= update.isOverLimit;
    return update.differences();
  }

  /** For inside a transaction. */
  write(): void {
    const { store } = this;
    for (const folder of this.#unwritten) {
      const entries = this.#folders.get(folder);
      const key = [store.workspace, folder];
      if (entries) store.execute("replace into folders values (?, ?, ?)", ...key, JSON.stringify(entries));
      else store.execute("delete from folders where workspace = ? and path = ?", ...key);
    }
    this.#unwritten.clear();
  }

  /** The files and folders that are not saved. A folder's path ends in a slash. */
  leftOut(): string[] {
    const paths: string[] = [];
    for (const [folder, entries] of this.#folders) {
      for (const [name, , state] of entries) {
        if (state === "ignored") paths.push(`${folder}${name}/`);
        else if (state.startsWith("unsaved:")) paths.push(folder + name);
      }
    }
    return paths;
  }

  get outline(): { folders: string[]; files: number } {
    const files = this.#folders.values().reduce((sum, entries) => sum + entries.length, 0);
    return { folders: [...this.#folders.keys()], files };
  }

  /** As `Scanner` takes it. */
  covered(): Map<string, boolean> {
    return new Map(
      [...this.leftOut(), ...this.#folders.keys()].map((path) => [path, this.#folders.has(path)]),
    );
  }
}

class Update {
  readonly #differences: Difference[] = [];
  /** The inodes of the files that were replaced, moved or deleted. */
  readonly #displaced = new Set<string>();
  /** The files that are older than the run, but new at their path, with their inodes. */
  readonly #arrivals = new Map<string, string>();
  readonly #addedBefore: number;

  constructor(private store: Store, private startedAt: number) {
    this.#addedBefore = store.addedBytes;
  }

  get isOverLimit(): boolean {
    return this.store.addedBytes - this.#addedBefore > MAX_COPY_GIB * 2 ** 30;
  }

  async folder(folder: string, old: Entry[], listing: Listing, yieldTurn: Yield): Promise<Entry[]> {
    const entries = old.filter(([name, stamp]) => listing.get(name) === stamp);
    const stale = new Map(
      old.filter(([name, stamp]) => listing.get(name) !== stamp).map((each) => [each[0], each]),
    );
    const current = new Set(entries.map(([name]) => name));
    const names = [...new Set([...listing.keys(), ...stale.keys()]).difference(current)];
    for (let i = 0; i < names.length; i += FILES_AT_ONCE) {
      await yieldTurn(`saving ${folder || "the workspace"}`);
      await Promise.all(
        names.slice(i, i + FILES_AT_ONCE).map(async (name) => {
          const [, oldStamp, before = "absent"] = stale.get(name) ?? [];
          const [stamp, after] = await this.#read(folder + name, listing.get(name));
          if (oldStamp) this.#displaced.add(inodeOf(oldStamp));
          if (after !== "absent") entries.push([name, stamp, after]);
          if (after !== before) this.#differences.push({ path: folder + name, before, after });
        }),
      );
    }
    return entries;
  }

  /** A file that was moved in from an ignored folder or from outside only looks new: undo must not delete it. */
  differences(): Difference[] {
    return this.#differences.map((difference) => {
      const inode = difference.before === "absent" && this.#arrivals.get(difference.path);
      return inode && !this.#displaced.has(inode) ? { ...difference, before: "unsaved:moved" } : difference;
    });
  }

  async #read(file: string, listed: string | undefined): Promise<[stamp: string, state: State]> {
    if (listed !== undefined && isFolder(listed)) return [listed, listed];
    const path = this.store.root + sep + file;
    const info = listed === undefined ? undefined : entryAt(path);
    if (!info) return ["", "absent"];
    const isSettled = (info.ctime?.getTime() ?? 0) + UNSETTLED_MS < Date.now();
    // On macOS, a program that sets a file's time sets its birth back with it.
    const bornAt = Deno.build.os !== "darwin" && info.birthtime?.getTime();
    if (bornAt && bornAt < this.startedAt && info.nlink === 1) this.#arrivals.set(file, String(info.ino));
    const maxBytes = this.isOverLimit ? SMALL_FILE_BYTES : MAX_FILE_MIB * 2 ** 20;
    return [stampOf(info) + (isSettled ? "" : "?"), await readState(path, info, this.store.keep, maxBytes)];
  }
}
