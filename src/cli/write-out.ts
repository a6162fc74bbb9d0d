import { randomHex } from "../base/bytes.ts";
import { failureOf, UsageError } from "../base/errors.ts";
import { dirname, join, relative, resolve } from "../base/path.ts";
import { type Project, requireReach } from "../session/project.ts";
import { dataFolder, entryAt, makeDataFolder, ownFolder, resolvePath } from "../workspace/paths.ts";
import { stdout } from "./output.ts";

const EXPORTS_FOLDER = "exports";

const CAUSES: Record<string, string> = {
  NOT_FOUND: "its folder does not exist",
  PERMISSION_DENIED: "permission is denied",
  RESOURCE_EXHAUSTED: "there is no room for it",
};

/**
 * Writes text to `out`, or as `name` among the workspace's exports, and gives the file's path.
 * `-` is standard output, which has none.
 */
export function writeOut(
  { root }: Project,
  out: string | undefined,
  name: string,
  pieces: Iterable<string>,
): string | undefined {
  if (out === "-") {
    for (const piece of pieces) stdout.write(piece);
    return undefined;
  }
  const path = out === undefined ? join(exportsFolder(root), name) : chosenPath(root, out, name);
  try {
    writeWhole(out === undefined ? path : resolvePath(root, path), pieces);
  } catch (error) {
    const { code, message } = failureOf(error);
    // Deno gives the rarer errors of the system no code.
    if (code === "INTERNAL" && !message.includes("(os error ")) throw error;
    throw new UsageError(`Cannot write ${path}: ${CAUSES[code] ?? message}. Name another file with --out.`);
  }
  return path;
}

function exportsFolder(root: string): string {
  const folder = ownFolder(join(makeDataFolder(root), EXPORTS_FOLDER));
  Deno.mkdirSync(folder, { recursive: true });
  return folder;
}

function chosenPath(root: string, out: string, name: string): string {
  const isFolder = /[\\/]$/.test(out) || entryAt(resolvePath(root, resolve(Deno.cwd(), out)))?.isDirectory;
  const path = isFolder ? resolve(Deno.cwd(), out, name) : resolve(Deno.cwd(), out);
  requireReach(path, `Cannot write ${path}`);
  if (relative(dataFolder(root), dirname(resolvePath(root, path))) === "") {
    throw new UsageError(`Cannot write ${path}: the history is kept there. Name another file with --out.`);
  }
  return path;
}

/** The file is replaced in one step, so that it is never half-written. */
function writeWhole(path: string, pieces: Iterable<string>): void {
  const existing = entryAt(path);
  // A device or a pipe must not be replaced.
  if (existing && !existing.isFile && !existing.isSymlink) return writePieces(path, pieces, { write: true });
  // Nor a file that may not be written.
  if (existing?.isFile) Deno.openSync(path, { write: true }).close();
  const draft = join(dirname(path), `.ivralo-${randomHex(8)}.tmp`);
  try {
    writePieces(draft, pieces, {
      write: true,
      createNew: true,
      mode: existing?.isFile && existing.mode || 0o666,
    });
    Deno.renameSync(draft, path);
  } finally {
    if (entryAt(draft)) Deno.removeSync(draft);
  }
}

function writePieces(path: string, pieces: Iterable<string>, options: Deno.OpenOptions): void {
  using file = Deno.openSync(path, options);
  const encoder = new TextEncoder();
  for (const piece of pieces) {
    for (let bytes = encoder.encode(piece); bytes.length > 0;) bytes = bytes.subarray(file.writeSync(bytes));
  }
}
