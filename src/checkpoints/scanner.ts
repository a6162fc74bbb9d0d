// Which folders a checkpoint covers, and what is in them. It reads no file's content.
import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, join, sep } from "../base/path.ts";
import type { Yield } from "../base/time.ts";
import { findRepository, trackedPaths } from "../workspace/git.ts";
import { Ignored } from "../workspace/ignored.ts";
import { workspacePath } from "../workspace/paths.ts";
import { folderState, stampOf, type State } from "./state.ts";
import { Watcher } from "./watcher.ts";

export const MAX_FILES = 250_000;
/** Fewer are scanned in about the time that it takes to ask a watcher. */
const MIN_FILES_TO_WATCH = 200;
/** A watcher misses some writes, as through a memory map. Scans that ignore it get this share of the time. */
const FULL_SCAN_SHARE = 0.02;

/** Left out even where no .gitignore says so, as are the folders that hold one of `CACHE_MARKS`. */
const CACHE_NAMES = new Set(["node_modules", "__pycache__"]);
const CACHE_MARKS = new Set(["CACHEDIR.TAG", "pyvenv.cfg"]);

/** By name: a file's stamp, or a subfolder's state. A folder that was not read again keeps the same object. */
export type Listing = Map<string, string>;

interface Folder {
  path: string;
  stamp: string;
  rules: Rules;
  listing: Listing;
  subfolders: string[];
}

interface Pass {
  quiet: Set<string> | undefined;
  found: Map<string, Folder>;
  files: number;
  yieldTurn: Yield;
}

export class Scanner implements AsyncDisposable {
  /** Some folders were left out for coming after `MAX_FILES`. */
  isOverLimit = false;
  /** By workspace path, which ends in a slash, or is empty for the root. */
  #folders = new Map<string, Folder>();
  #files = 0;
  #watcher: Watcher | undefined;
  #fullScanDue = 0;
  readonly #rules: Rules;

  /**
   * `covered` says for each folder whether it is in the checkpoint. That is decided once for a run: otherwise
   * a deleted .gitignore would make the ignored files look new, and undo would remove them.
   */
  constructor(readonly root: string, private covered = new Map<string, boolean>()) {
    this.#rules = rulesAbove(root);
    covered.set("", true);
  }

  /** Before the first scan: watches the folders that are likely to be there, which spares a second full one. */
  expect({ folders, files }: { folders: string[]; files: number }): void {
    if (this.#folders.size > 0 || files < MIN_FILES_TO_WATCH) return;
    this.#watcher = Watcher.start(folders.map((name) => join(this.root, name.slice(0, -1))));
  }

  /** `isLocal` is false on a network mount, where no watcher hears of what other machines do. */
  async scan(yieldTurn: Yield, isLocal: boolean): Promise<Map<string, Listing>> {
    const quiet = isLocal ? await this.#quietFolders() : undefined;
    const pass: Pass = { quiet, found: new Map(), files: 0, yieldTurn };
    const start = performance.now();
    await this.#visit("", this.#rules, pass);
    if (!quiet) this.#fullScanDue = start + (performance.now() - start) / FULL_SCAN_SHARE;
    [this.#folders, this.#files] = [pass.found, pass.files];
    return new Map(pass.found.entries().map(([name, { listing }]) => [name, listing]));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#watcher?.[Symbol.asyncDispose]();
  }

  async #quietFolders(): Promise<Set<string> | undefined> {
    if (this.#files < MIN_FILES_TO_WATCH) return undefined;
    const quiet = await this.#watcher?.quietFolders();
    if (quiet && performance.now() < this.#fullScanDue) return quiet;
    // New folders are read by every scan, until this gives them a watch too.
    const paths = [...this.#folders.values()].map(({ path }) => path);
    if (quiet && paths.every((path) => this.#watcher?.folders.has(path))) return undefined;
    await this.#watcher?.[Symbol.asyncDispose]();
    this.#watcher = Watcher.start(paths);
  }

  async #visit(name: string, outer: Rules, pass: Pass): Promise<State> {
    const known = this.#folders.get(name);
    const path = known?.path ?? join(this.root, name.slice(0, -1));
    const info = entryAt(path);
    if (!info?.isDirectory) return "absent";
    const stamp = stampOf(info);
    // Deno drops the event for a new link that leads out of the watched folders. The stamp shows it.
    const isCurrent = known?.stamp === stamp && pass.quiet?.has(path);
    const entries = isCurrent ? undefined : this.#entriesIfCovered(name, path, outer, pass);
    if (entries) await this.#read(name, { path, stamp, rules: outer.inside(path, entries) }, entries, pass);
    else if (known) await this.#keep(name, known, pass);
    else return "ignored";
    return folderState(info);
  }

  async #keep(name: string, folder: Folder, pass: Pass): Promise<void> {
    pass.found.set(name, folder);
    pass.files += folder.listing.size;
    for (const subfolder of folder.subfolders) await this.#visit(subfolder, folder.rules, pass);
  }

  async #read(
    name: string,
    { path, stamp, rules }: Omit<Folder, "listing" | "subfolders">,
    entries: Deno.DirEntry[],
    pass: Pass,
  ): Promise<void> {
    await pass.yieldTurn("looking for changed files");
    const folder: Folder = { path, stamp, rules, listing: new Map(), subfolders: [] };
    pass.found.set(name, folder);
    pass.files += entries.length;
    for (const entry of entries) {
      if (entry.name === ".ivralo" || entry.name === ".git" && name === "") continue;
      if (entry.isDirectory) {
        const subfolder = `${name}${entry.name}/`;
        const state = await this.#visit(subfolder, rules, pass);
        if (state !== "absent") folder.listing.set(entry.name, state);
        folder.subfolders.push(subfolder);
      } else {
        const info = entryAt(path + sep + entry.name);
        if (info) folder.listing.set(entry.name, stampOf(info));
      }
    }
  }

  #entriesIfCovered(name: string, path: string, outer: Rules, pass: Pass): Deno.DirEntry[] | undefined {
    const list = (): Deno.DirEntry[] | undefined => attempt(() => [...Deno.readDirSync(path)]);
    if (this.covered.has(name)) return this.covered.get(name) ? list() : undefined;
    this.isOverLimit ||= pass.files > MAX_FILES;
    const isExcluded = pass.files > MAX_FILES || basename(path) === ".git" ||
      (CACHE_NAMES.has(basename(path)) || outer.ignores(path)) && !outer.tracksAnyIn(path);
    const entries = isExcluded ? undefined : list();
    const isCache = entries?.some(({ name }) => CACHE_MARKS.has(name)) && !outer.tracksAnyIn(path);
    this.covered.set(name, entries !== undefined && !isCache);
    return isCache ? undefined : entries;
  }
}

/** What one repository says of the subfolders of one of its folders. */
class Rules {
  constructor(private top: string, private ignored: Ignored, private tracked: () => Set<string>) {}

  ignores(folder: string): boolean {
    return this.ignored.has(`${workspacePath(this.top, folder)}/`);
  }

  tracksAnyIn(folder: string): boolean {
    return this.tracked().has(workspacePath(this.top, folder));
  }

  inside(folder: string, entries: Deno.DirEntry[]): Rules {
    const holds = (file: string): boolean => entries.some(({ name }) => name === file);
    if (folder !== this.top && holds(".git") && findRepository(folder)?.top === folder) {
      return rulesAbove(folder).inside(folder, entries);
    }
    const name = folder === this.top ? "" : `${workspacePath(this.top, folder)}/`;
    const entered = name === "" || this.ignored.has(name) ? this.ignored : this.ignored.entering(name);
    return new Rules(this.top, holds(".gitignore") ? entered.inside(name) : entered, this.tracked);
  }
}

function rulesAbove(folder: string): Rules {
  const repository = findRepository(folder);
  const top = repository?.top ?? folder;
  const ignored = Ignored.above(top, top === folder ? "" : `${workspacePath(top, folder)}/`);
  // A project that lies in an ignored folder of some repository is no part of it.
  if (top !== folder && ignored.has(`${workspacePath(top, folder)}/`)) {
    return new Rules(folder, Ignored.above(folder, ""), () => new Set());
  }
  let tracked: Set<string> | undefined;
  function readTracked(): Set<string> {
    // A submodule's own path is in the index, so files and folders are not told apart.
    const paths = new Set(repository && attempt(() => [...trackedPaths(repository)]));
    for (const path of paths) if (path.includes("/")) paths.add(path.slice(0, path.lastIndexOf("/")));
    return paths;
  }
  return new Rules(top, ignored, () => tracked ??= readTracked());
}
