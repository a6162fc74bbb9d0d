import { failureOf, UsageError } from "../base/errors.ts";
import { entryAt, replaceFile, writeChunks } from "../base/files.ts";
import { dirname, join, resolve } from "../base/path.ts";
import { type Project, requireReach } from "../session/project.ts";
import { dataFolder, makeDataFolder, ownFolder, privateFolder, resolvePath } from "../workspace/paths.ts";
import { stdout } from "./output.ts";

export const EXPORTS_FOLDER = "exports";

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
    const target = out === undefined ? path : resolvePath(root, path);
    const existing = entryAt(target);
    // A device or a pipe must not be replaced.
    if (existing && !existing.isFile && !existing.isSymlink) writeChunks(target, pieces, { write: true });
    else replaceFile(target, pieces);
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
  if ([dataFolder(root), privateFolder(root)].includes(dirname(resolvePath(root, path)))) {
    throw new UsageError(`Cannot write ${path}: the history is kept there. Name another file with --out.`);
  }
  return path;
}
