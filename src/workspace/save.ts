import { randomHex } from "../base/bytes.ts";
import { attempt, Failed, failureOf } from "../base/errors.ts";
import { basename, dirname, join } from "../base/path.ts";
import { entryAt } from "./paths.ts";

const WRITE_BITS = 0o222;

/**
 * Writes a file whole or not at all, by renaming a finished copy over it. Another hard link to it, such as
 * one in a package manager's store outside the workspace, keeps the old content.
 */
export function save(path: string, name: string, bytes: Uint8Array): void {
  const old = entryAt(path);
  const copy = join(dirname(path), `.ivralo-${randomHex(12)}.tmp`);
  try {
    // A rename asks only the folder's permission.
    if (old) Deno.openSync(path, { write: true }).close();
    if (old?.mode && !(old.mode & WRITE_BITS)) throw new Failed("PERMISSION_DENIED", "it is read-only");
    makeFolder(dirname(path));
    Deno.writeFileSync(copy, bytes, { createNew: true, mode: old ? 0o600 : undefined });
    flush(copy);
    if (old && Deno.build.os !== "windows") inherit(copy, old);
    Deno.renameSync(copy, path);
  } catch (error) {
    if (entryAt(copy)) Deno.removeSync(copy);
    const { code, message } = failureOf(error);
    const cause = message.replace(/ \(os error.*/s, "");
    throw new Failed(
      code === "INTERNAL" ? "UNAVAILABLE" : code,
      `Cannot write ${name}: ${cause}. Nothing changed.`,
    );
  }
}

function makeFolder(path: string): void {
  const entry = entryAt(path);
  if (entry?.isDirectory) return;
  if (entry) throw new Failed("INVALID_ARGUMENT", `${basename(path)} is a file, not a folder`);
  makeFolder(dirname(path));
  Deno.mkdirSync(path, { recursive: true });
}

function flush(path: string): void {
  using file = Deno.openSync(path, { write: true });
  file.syncDataSync();
}

function inherit(path: string, { uid, gid, mode }: Deno.FileInfo): void {
  // Only root may give a file away.
  attempt(() => Deno.chownSync(path, uid, gid));
  if (mode !== null && mode !== entryAt(path)?.mode) Deno.chmodSync(path, mode);
}
