// What is at a path, as a string that is equal for equal things.
import { type Bytes, sha256 } from "../base/bytes.ts";
import { attempt } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";

export type State =
  | "absent"
  | `file:${number}:${string}`
  | `link:${string}`
  | `folder:${number}`
  /** A folder that checkpoints leave out. */
  | "ignored"
  /** A file that is too large or closed to us, or a pipe or the like. */
  | `unsaved:${string}`;

export type Parsed =
  | { kind: "absent" | "ignored" | "unsaved" }
  | { kind: "file"; mode: number; hash: string }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number };

export const MAX_FILE_MIB = 32;

export function parse(state: State): Parsed {
  const [kind, mode, hash = ""] = state.split(":");
  if (kind === "file") return { kind, mode: Number(mode), hash };
  if (kind === "folder") return { kind, mode: Number(mode) };
  if (kind === "link") return { kind, target: state.slice("link:".length) };
  return { kind: kind as "absent" | "ignored" | "unsaved" };
}

/** The hashes of all the contents that some text of states names. */
export function hashesIn(text: string): string[] {
  return text.match(/(?<=file:\d+:)[0-9a-f]{32}/g) ?? [];
}

export async function hashOf(bytes: Bytes): Promise<string> {
  return (await sha256(bytes)).slice(0, 32);
}

/** Differs once a file has been written to or replaced. It begins with the inode. */
export function stampOf({ ino, mode, size, mtime, ctime }: Deno.FileInfo): string {
  return `${ino}:${mode}:${size}:${mtime?.getTime()}:${ctime?.getTime()}`;
}

/** When it was last changed. A program may set `mtime` as it likes, and Deno gives `ctime` in whole seconds. */
export function changedAt({ mtime, ctime }: Deno.FileInfo): number {
  const [written, changed] = [mtime?.getTime() ?? 0, ctime?.getTime() ?? 0];
  return written >= changed && written < changed + 1000 ? written : changed;
}

export function folderState(info: Deno.FileInfo): State {
  return `folder:${modeOf(info)}`;
}

const modeOf = ({ mode }: Deno.FileInfo): number => (mode ?? 0) & 0o7777;

/** Gives a file's hash, and may keep its bytes. */
export type Keep = (bytes: Bytes) => Promise<string>;

export async function readState(
  path: string,
  info: Deno.FileInfo | undefined,
  keep: Keep,
  maxBytes = Infinity,
): Promise<State> {
  if (!info) return "absent";
  if (info.isDirectory) return folderState(info);
  const target = info.isSymlink && attempt(() => Deno.readLinkSync(path));
  if (target) return `link:${target}`;
  const bytes = info.isFile && info.size <= maxBytes && attempt(() => Deno.readFileSync(path));
  return bytes ? `file:${modeOf(info)}:${await keep(bytes)}` : `unsaved:${stampOf(info)}`;
}

/** What is at a workspace path itself: not behind a link on the way to it, nor under another letter case. */
export function stateAt(root: string, file: string, keep: Keep = hashOf): Promise<State> {
  const path = join(root, file);
  const info = entryAt(path);
  const place = info?.isSymlink ? dirname(path) : path;
  return readState(path, attempt(() => Deno.realPathSync(place)) === place ? info : undefined, keep);
}

/** The folders that lead to a workspace path, the outermost first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
