import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { dirname, join } from "../../base/path.ts";
import { configFolder, CREDENTIALS, homeFolder } from "../../settings/folders.ts";
import { findRepository } from "../../workspace/git.ts";
import { dataFolder, isWithin, privateFolder, resolvePath } from "../../workspace/paths.ts";
import type { ShellSettings } from "../shell.ts";

/** What a sandboxed command may touch. All else can be read and not changed. Paths need not exist. */
export interface Layout {
  root: string;
  /** Must be seen, even in a folder that the sandbox replaces with its own. */
  readable: string[];
  writable: string[];
  readOnly: string[];
  hidden: string[];
  /** Must not be replaced, though what is in them may change. */
  pinned: string[];
}

/** `granted` is the writable folders besides the workspace and its git directory, with links resolved. */
export function layoutOf({ root, environment }: ShellSettings, granted: string[]): Layout {
  const homeAsGiven = homeFolder(environment);
  const home = homeAsGiven && resolvePath(root, homeAsGiven);
  const settings = configFolder(environment);
  const git = gitPlaces(root, home);
  const writable = [root, ...git.writable, ...granted];
  const credentials = home ? credentialsIn(home, writable) : [];
  return {
    root,
    readable: [...home ? [home] : [], git.top],
    writable,
    readOnly: git.readOnly,
    hidden: [
      ...[dataFolder, privateFolder].flatMap((folderOf) => attempt(() => folderOf(root)) ?? []),
      ...settings ? [resolvePath(root, settings)] : [],
      // Whoever works in such a folder, or names it under `writable`, means it to be seen.
      ...credentials.filter((path) => ![root, ...granted].some((folder) => isWithin(path, folder))),
    ],
    pinned: git.pinned,
  };
}

/** Those that may exist, or that a command could make. One listing is quicker than a look for each. */
function credentialsIn(home: string, writable: string[]): string[] {
  const isOpen = writable.some((folder) => isWithin(folder, home));
  const present = isOpen ? undefined : attempt(() => Array.from(Deno.readDirSync(home), ({ name }) => name));
  return CREDENTIALS.filter((path) => present?.includes(path.replace(/\/.*/, "")) ?? true).map((path) =>
    join(home, path)
  );
}

export function isWritable({ writable }: Layout, path: string): boolean {
  return writable.some((folder) => isWithin(folder, path));
}

/** The folders on the way to `paths` that a command could rename, so as to put its own in their place. */
export function movableParents(layout: Layout, paths: string[]): string[] {
  const parents = new Set<string>();
  for (const path of paths) {
    for (let up = dirname(path); up !== dirname(up) && isWritable(layout, dirname(up)); up = dirname(up)) {
      parents.add(up);
    }
  }
  return [...parents];
}

interface GitPlaces {
  /** The top of the working tree, which may be above the workspace. */
  top: string;
  writable: string[];
  /** What makes git run a program later, outside the sandbox, or look elsewhere for what does. */
  readOnly: string[];
  pinned: string[];
}

/** Where there is no repository yet, they are those of one that a command may make. */
function gitPlaces(root: string, home: string | undefined): GitPlaces {
  const { top = root, own = join(root, ".git"), common = own } = findRepository(root, home) ?? {};
  const dotGit = join(top, ".git");
  const isPointer = entryAt(dotGit)?.isFile;
  const isWorktree = common !== own && pathIn(join(own, "gitdir")) === dotGit;
  const shared = isWorktree ? common : own;
  // Anyone can write a pointer. A folder elsewhere is opened only if it names this working tree in turn.
  const isOurs = own === dotGit || isWorktree || treeOf(own) === top;
  return {
    top,
    writable: isOurs && entryAt(shared)?.isDirectory ? [shared] : [],
    readOnly: [...isPointer ? [dotGit] : [], ...controls(shared)],
    pinned: isPointer ? [] : [dotGit],
  };
}

/** The hooks and settings of a git directory, of its worktrees and of its submodules. */
function controls(folder: string): string[] {
  const hooks = join(folder, "hooks");
  // Only what exists can be made read-only, and an empty folder of hooks is what git itself would make.
  if (entryAt(join(folder, "HEAD")) && !entryAt(hooks)) attempt(() => Deno.mkdirSync(hooks));
  const trees = subfolders(join(folder, "worktrees"));
  const pointers = [treeOf(folder)?.concat("/.git"), ...trees.map((tree) => pathIn(join(tree, "gitdir")))];
  return [
    hooks,
    join(folder, "config"),
    ...[folder, ...trees].flatMap((each) => [join(each, "config.worktree"), join(each, "commondir")]),
    ...pointers.filter((path): path is string => path !== undefined && entryAt(path)?.isFile === true),
    ...submodules(join(folder, "modules")).flatMap(controls),
  ];
}

/** A submodule's name may have slashes, so its git directory may be at any depth. */
function submodules(folder: string): string[] {
  return subfolders(folder).flatMap((each) => entryAt(join(each, "HEAD")) ? [each] : submodules(each));
}

export function subfolders(folder: string): string[] {
  const entries = attempt(() => [...Deno.readDirSync(folder)]) ?? [];
  return entries.filter(({ isDirectory }) => isDirectory).map(({ name }) => join(folder, name));
}

/** The working tree that a submodule's git directory names. */
function treeOf(folder: string): string | undefined {
  return pathIn(join(folder, "config"), /^\s*worktree = (.+)/m);
}

/** The path that one of git's files holds, which counts from that file's folder. */
function pathIn(file: string, pattern = /(.+)/): string | undefined {
  const path = entryAt(file)?.isFile && attempt(() => Deno.readTextFileSync(file))?.match(pattern)?.[1];
  return path ? resolvePath(dirname(file), path.trim()) : undefined;
}
