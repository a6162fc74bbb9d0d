import { Failed } from "../record/failure.ts";
import { basename, dirname, join, parse, relative, resolve, sep } from "../record/path.ts";
import { entryAt } from "./root.ts";

const MOST_LINKS = 40;
const LONGEST_PATH = 4096;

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
  if (linksFollowed >= MOST_LINKS) throw new Failed("INVALID_ARGUMENT", `${path} is a circle of links.`);
  // A link to nothing still says where a write would land.
  return resolvePath(parent, Deno.readLinkSync(end), linksFollowed + 1);
}

/** `resolvePath` for a path that a model wrote, whose accents may be composed otherwise than on disk. */
export function locate(root: string, path: string): string {
  if (path.includes("\0") || path.length > LONGEST_PATH) {
    throw new Failed("INVALID_ARGUMENT", "That is not a path: it is too long, or holds a NUL.");
  }
  // Taken as it stands, it would make a folder named ~.
  if (/^~([\\/]|$)/.test(path)) {
    throw new Failed("INVALID_ARGUMENT", "~ is not expanded. Give a path inside the workspace.");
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
