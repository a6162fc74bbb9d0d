import { randomHex } from "./bytes.ts";
import { attempt, Failed } from "./errors.ts";
import { dirname, join } from "./path.ts";

const WRITE_BITS = 0o222;

/** Undefined where there is nothing at `path`, or this build may not look. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.lstatSync(path));
}

/** When an entry last changed. Its time moves in ticks, so undefined where a later change could have the same. */
export function settledTime(entry: Deno.FileInfo | undefined): number | undefined {
  const time = (entry?.ctime ?? entry?.mtime)?.getTime() ?? 0;
  const tick = time % 1000 === 0 ? 2000 : 20;
  return time + tick < Date.now() ? time : undefined;
}

/**
 * Writes a file whole or not at all, by renaming a finished copy in `scratch` over it. It keeps its owner and
 * mode. Another hard link to it, such as one in a package manager's store, keeps the old content.
 */
export function replaceFile(
  path: string,
  chunks: Iterable<string | Uint8Array>,
  newMode?: number,
  scratch = dirname(path),
): void {
  const entry = entryAt(path);
  const old = entry?.isFile ? entry : undefined;
  // A rename asks only the folder's permission.
  if (old) Deno.openSync(path, { write: true }).close();
  if (old?.mode && !(old.mode & WRITE_BITS)) throw new Failed("PERMISSION_DENIED", "it is read-only");
  const copy = join(scratch, `.ivralo-${randomHex(12)}.tmp`);
  try {
    writeChunks(copy, chunks, { write: true, createNew: true, mode: old ? 0o600 : newMode });
    if (old && Deno.build.os !== "windows") {
      // Only root may give a file away.
      attempt(() => Deno.chownSync(copy, old.uid, old.gid));
      if (old.mode !== null && old.mode !== entryAt(copy)?.mode) Deno.chmodSync(copy, old.mode);
    }
    Deno.renameSync(copy, path);
  } finally {
    if (entryAt(copy)) Deno.removeSync(copy);
  }
}

export function writeChunks(
  path: string,
  chunks: Iterable<string | Uint8Array>,
  options: Deno.OpenOptions,
): void {
  using file = Deno.openSync(path, options);
  for (const chunk of chunks) writeAll(file, chunk);
  if (options.createNew) file.syncDataSync();
}

export function writeAll(file: Pick<Deno.FsFile, "writeSync">, data: string | Uint8Array): void {
  let bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  while (bytes.length > 0) bytes = bytes.subarray(file.writeSync(bytes));
}
