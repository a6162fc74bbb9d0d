import picomatch from "picomatch/posix.js";
import { attempt, Failed } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, join, resolve, sep } from "../base/path.ts";
import type { Yield } from "../base/time.ts";
import { findRepository, trackedPaths } from "./git.ts";
import { Ignored } from "./ignored.ts";
import { isWithin, workspacePath } from "./paths.ts";
import { existing } from "./text-file.ts";
import { finishesWithin } from "./time-limit.ts";

const NEVER_WALKED = new Set([".git", ".ivralo"]);
const GLOB_TIME_MS = 2000;

export interface Scope {
  root: string;
  /** A resolved file or folder. */
  start: string;
  glob?: string;
  mayRead(path: string): boolean;
  yieldTurn: Yield;
  /** Told of a folder on the way that is closed to us, or gone by now. */
  passedOver?(folder: string): void;
}

export interface WalkedFile {
  /** From the workspace, with forward slashes. */
  file: string;
  path: string;
}

/**
 * The regular files at or under `start` that may be read and that git would not ignore, a folder at a
 * time and in order of name. A link counts only if it leads to such a file.
 */
export async function* walk(scope: Scope): AsyncGenerator<WalkedFile[], void> {
  const { root, start, mayRead, yieldTurn } = scope;
  const name = workspacePath(root, start);
  const info = existing(start, name);
  if (info.isFile) yield [{ file: name, path: start }];
  if (!info.isDirectory) return;

  const top = name === "." ? "" : `${name}/`;
  const glob = scope.glob?.replace(`${root}${sep}`, "./").replaceAll(sep, "/");
  const byGlob = globFilter(glob, top);
  const above = isWithin(root, start) ? Ignored.above(root, top) : undefined;
  // Whoever names a folder whose every file is ignored wants to see them all the same.
  const isOutright = top !== "" && above?.inside(top).has(`${top}\0`);
  const waiting = [{ folder: top, outer: isOutright ? undefined : above, isInIgnored: false }];
  /** Git's rules do not hold for what it tracks. Its index is read when something is first ignored. */
  let tracked: Set<string> | undefined;

  for (let next; (next = waiting.pop());) {
    const { folder, outer, isInIgnored } = next;
    await yieldTurn(`looking through ${folder}`);
    const place = join(resolve(root, folder), sep);
    let entries: Deno.DirEntry[];
    try {
      entries = [...Deno.readDirSync(place)];
    } catch (error) {
      if (folder === top) throw error;
      scope.passedOver?.(folder);
      continue;
    }
    const ignored = entries.some(({ name }) => name === ".gitignore") ? outer?.inside(folder) : outer;
    const [files, folders]: [WalkedFile[], typeof waiting] = [[], []];
    for (const { name, isDirectory, isFile } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
      const [file, path] = [folder + name + (isDirectory ? "/" : ""), place + name];
      if (NEVER_WALKED.has(name)) continue;
      const isIgnored = isInIgnored || (ignored?.has(file) ?? false);
      if (isIgnored && !(tracked ??= trackedIn(root)).has(file) || !mayRead(path)) continue;
      if (isDirectory) {
        folders.push({ folder: file, outer: ignored?.entering(file), isInIgnored: isIgnored });
      } else if (isFile || leadsToFile(path, mayRead)) files.push({ file, path });
    }
    for (const folder of folders.reverse()) waiting.push(folder);
    yield byGlob(files);
  }
}

/** The files that git tracks and the folders above them, spelled as a walk has them. */
function trackedIn(root: string): Set<string> {
  const [repository, tracked] = [findRepository(root), new Set<string>()];
  if (!repository) return tracked;
  const prefix = root === repository.top ? "" : `${workspacePath(repository.top, root)}/`;
  for (const path of attempt(() => [...trackedPaths(repository)]) ?? []) {
    let name = path.startsWith(prefix) ? path.slice(prefix.length) : "";
    for (; name && !tracked.has(name); name = name.slice(0, name.lastIndexOf("/", name.length - 2) + 1)) {
      tracked.add(name);
    }
  }
  return tracked;
}

function leadsToFile(link: string, mayRead: Scope["mayRead"]): boolean {
  const target = attempt(() => Deno.realPathSync(link));
  return target !== undefined && mayRead(target) && entryAt(target)?.isFile === true;
}

/** A glob with no slash is for a file's name. One with a slash counts from `top` or from the workspace. */
function globFilter(glob: string | undefined, top: string): (files: WalkedFile[]) => WalkedFile[] {
  if (!glob) return (files) => files;
  const isNegated = /^![^(]/.test(glob);
  const matches = picomatch(glob.slice(isNegated ? 1 : 0).normalize().replace(/\/$/, "/**"), { dot: true });
  function isWanted({ file }: WalkedFile): boolean {
    const spellings = glob?.includes("/") ? [file, file.slice(top.length)] : [basename(file)];
    return spellings.some((each) => matches(each.normalize())) !== isNegated;
  }
  return (files) => {
    if (finishesWithin(GLOB_TIME_MS, () => files = files.filter(isWanted))) return files;
    throw new Failed("TIMEOUT", "This glob is too slow to match. Use fewer stars.");
  };
}
