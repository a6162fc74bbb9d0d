import { Failed } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, dirname, join, parse, relative, resolve, sep } from "../base/path.ts";
import { findRepository } from "./git.ts";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

/** Where a path really leads from `root`, through every link, whether or not its end exists. */
export function resolvePath(root: string, path: string, linksFollowed = 0): string {
  // `link/..` is the parent of where the link leads, except on Windows.
  const parts = sep === "/" ? path.split("/") : [];
  const up = parts.lastIndexOf("..");
  const base = up > 0 ? dirname(resolvePath(root, `${parts.slice(0, up).join("/")}/`, linksFollowed)) : root;
  const absolute = up > 0 ? resolve(base, ...parts.slice(up + 1)) : resolve(root, path);
  try {
    return Deno.realPathSync(absolute);
  } catch {
    if (dirname(absolute) === absolute) return absolute;
  }
  const parent = resolvePath(root, dirname(absolute), linksFollowed);
  const end = join(parent, basename(absolute));
  if (!entryAt(end)?.isSymlink) return end;
  if (linksFollowed >= MAX_LINKS) throw new Failed("INVALID_ARGUMENT", `${path} is a circle of links.`);
  // A link to nothing still says where a write would land.
  return resolvePath(parent, Deno.readLinkSync(end), linksFollowed + 1);
}

/** `resolvePath` for a path that a model wrote, whose accents may be composed otherwise than on disk. */
export function locate(root: string, path: string): string {
  if (path.includes("\0") || path.length > MAX_PATH_LENGTH) {
    throw new Failed("INVALID_ARGUMENT", "That is not a path: it is too long, or holds a NUL.");
  }
  // Taken as it stands, it would make a folder named ~.
  if (/^~([\\/]|$)/.test(path)) {
    throw new Failed("INVALID_ARGUMENT", "~ is not expanded. Give a relative or an absolute path.");
  }
  if (path.normalize("NFC") === path.normalize("NFD")) return resolvePath(root, path);
  let place = resolve(root, parse(path).root);
  for (const name of path.slice(parse(path).root.length).replaceAll(sep, "/").split("/")) {
    const spellings = [name, name.normalize("NFC"), name.normalize("NFD")];
    place = resolvePath(place, spellings.find((each) => entryAt(join(place, each))) ?? name);
  }
  return place;
}

/** A path as the model and the record have it: from the workspace, with forward slashes. */
export function workspacePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/") || ".";
}

/** For resolved paths. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

const DATA_FOLDER = ".ivralo";

/** The top of the repository around `start`, or the nearest folder inside it that has `.ivralo`; else `start`. */
export function findRoot(start: string, home: string | undefined): string {
  const top = findRepository(start, home)?.top ?? start;
  let folder = start;
  while (folder !== top && !entryAt(join(folder, DATA_FOLDER))) folder = dirname(folder);
  return folder;
}

/** Where a workspace's exports are. It need not exist. */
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
    makeOwnFolder(folder);
    Deno.writeTextFileSync(ignoreFile, "*\n");
  }
  return folder;
}

/**
 * Where history, checkpoints and the search index are kept. It need not exist. In a repository it lies in git's
 * own directory, which `git clean` leaves alone and no clone brings along, and all worktrees share it.
 */
export function privateFolder(root: string): string {
  const repository = findRepository(root);
  return repository ? ownFolder(join(repository.common, "ivralo")) : dataFolder(root);
}

/** Makes the private folder, for its owner alone. */
export function makePrivateFolder(root: string): string {
  const folder = privateFolder(root);
  if (folder === join(root, DATA_FOLDER)) return makeDataFolder(root);
  makeOwnFolder(folder);
  return folder;
}

/** Never makes the folder above, which may be a workspace that has been moved away. */
function makeOwnFolder(folder: string): void {
  try {
    Deno.mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  }
}

/** Tells apart the workspaces that share a private folder. It is empty for the main working tree's top. */
export function workspaceKey(root: string): string {
  const repository = findRepository(root);
  if (!repository) return "";
  const { top, own, common } = repository;
  return [own === common ? "" : `${basename(own)}:`, root === top ? "" : workspacePath(top, root)].join("");
}
