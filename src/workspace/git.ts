// What git's own files say of a repository. Git itself is not run: it would obey the repository's settings, and
// not every build may start it.
import { joinBytes } from "../base/bytes.ts";
import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, dirname, join, relative, resolve, sep } from "../base/path.ts";

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** This working tree's git directory. */
  own: string;
  /** The git directory that linked worktrees share. */
  common: string;
}

/** The repository that holds `start`, short of `home`. An empty `.git` is none. */
export function findRepository(start: string, home = Deno.env.get("HOME")): Repository | undefined {
  for (let folder = start; folder !== home; folder = dirname(folder)) {
    const repository = repositoryAt(folder);
    if (repository || dirname(folder) === folder) return repository;
  }
}

function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, ".git");
  const entry = entryAt(dotGit);
  const own = entry?.isFile
    ? pathIn(dotGit, /^gitdir: (.+)/)
    : entry && attempt(() => Deno.realPathSync(dotGit));
  if (!own || !entryAt(join(own, "HEAD"))) return undefined;
  const isLinked = basename(dirname(own)) === "worktrees";
  return { top, own, common: isLinked ? dirname(dirname(own)) : own };
}

/** The path that one of git's files holds, which counts from that file's folder. */
function pathIn(file: string, pattern: RegExp): string | undefined {
  const path = attempt(() => Deno.readTextFileSync(file))?.match(pattern)?.[1];
  return path && attempt(() => Deno.realPathSync(resolve(dirname(file), path.trim())));
}

/** Whether git tracks a path or a folder above it, in any letter case. An index that cannot be read may hold anything. */
export function isTracked(repository: Repository, ...paths: string[]): boolean {
  const wanted = paths.map((path) => `${relative(repository.top, path).replaceAll(sep, "/").toLowerCase()}/`);
  // A submodule, and a folder of a sparse index, are one entry.
  const isWanted = (entry: string): boolean =>
    wanted.some((path) => path.startsWith(entry.toLowerCase().replace(/\/?$/, "/")));
  return attempt(() => trackedPaths(repository).some((entry) => entry !== "" && isWanted(entry))) ?? true;
}

/** The paths in git's index, from the top. With a split index, some may have been removed since. */
export function* trackedPaths({ own, common }: Repository): Generator<string> {
  const config = attempt(() => Deno.readTextFileSync(join(common, "config"))) ?? "";
  const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(config) ? 32 : 20;
  for (const { name } of Deno.readDirSync(own)) {
    if (/^(index|sharedindex\.\w+)$/.test(name)) {
      yield* pathsInIndex(Deno.readFileSync(join(own, name)), hashBytes);
    }
  }
}

const STAT_BYTES = 40;
const EXTENDED = 0x4000;

/** As gitformat-index(5) has it. */
function* pathsInIndex(bytes: Uint8Array, hashBytes: number): Generator<string> {
  const [view, decoder] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), new TextDecoder()];
  const isCompressed = view.getUint32(4) === 4;
  let path: Uint8Array = new Uint8Array();
  for (let left = view.getUint32(8), entry = 12; left > 0; left--) {
    const flags = entry + STAT_BYTES + hashBytes;
    let at = flags + (view.getUint16(flags) & EXTENDED ? 4 : 2);
    let stripped = -1;
    // Version 4 says how much to strip from the end of the path before.
    for (let byte = 0x80; isCompressed && byte & 0x80;) {
      byte = view.getUint8(at++);
      stripped = (stripped + 1) * 0x80 + (byte & 0x7f);
    }
    const end = bytes.indexOf(0, at);
    if (end < 0) throw new RangeError("git's index is cut short");
    const rest = bytes.subarray(at, end);
    path = isCompressed ? joinBytes([path.subarray(0, path.length - stripped), rest]) : rest;
    entry = isCompressed ? end + 1 : entry + (end - entry + 8 & ~7);
    yield decoder.decode(path);
  }
}
