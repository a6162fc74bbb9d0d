import { attempt, Failed } from "../record/failure.ts";
import { dirname, join } from "../record/path.ts";

const DATA_FOLDER = ".ivralo";

/** Undefined where there is nothing at `path`, or this build may not look. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.lstatSync(path));
}

/** The nearest folder at or above `start` that holds `.ivralo` or `.git`, short of `home`; else `start`. */
export function findRoot(start: string, home: string | undefined): string {
  for (let folder = start; folder !== home; folder = dirname(folder)) {
    if (entryAt(join(folder, DATA_FOLDER)) || entryAt(join(folder, ".git"))) return folder;
    if (dirname(folder) === folder) break;
  }
  return start;
}

/** Where a workspace's history, index and exports are. It need not exist. */
export function dataFolder(root: string): string {
  return ownFolder(join(root, DATA_FOLDER));
}

/** A folder that ivralo writes in, which must not lead elsewhere. It need not exist. */
export function ownFolder(folder: string): string {
  if (entryAt(folder)?.isDirectory === false) {
    throw new Failed(
      "PERMISSION_DENIED",
      `${folder} is a link or a file, not a folder of its own. Remove it.`,
    );
  }
  return folder;
}

/** Makes the data folder, for its owner alone and ignored by git. */
export function makeDataFolder(root: string): string {
  const folder = dataFolder(root);
  const ignoreFile = join(folder, ".gitignore");
  const entry = entryAt(ignoreFile);
  // A full disk or a kill may have left it empty, and a clone may bring one that lets the history into git.
  if (!entry?.isFile || Deno.readTextFileSync(ignoreFile) !== "*\n") {
    if (entry?.isSymlink) Deno.removeSync(ignoreFile);
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(ignoreFile, "*\n");
  }
  return folder;
}
