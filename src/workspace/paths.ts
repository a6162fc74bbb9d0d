import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { Failed } from "../record/failure.ts";
import { entryAt } from "./root.ts";

const MOST_LINKS = 40;

/** Where a path really leads from `root`, through every link, whether or not its end exists. */
export function resolvePath(root: string, path: string, linksFollowed = 0): string {
  const absolute = resolve(root, path);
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

/** A path as the model and the record have it: from the workspace, with forward slashes. */
export function workspacePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/") || ".";
}
