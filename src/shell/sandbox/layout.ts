import { attempt } from "../../base/errors.ts";
import { dirname, join } from "../../base/path.ts";
import { configFolder, CREDENTIALS, homeFolder } from "../../settings/folders.ts";
import { dataFolder, isWithin, resolvePath } from "../../workspace/paths.ts";
import type { ShellSettings } from "../shell.ts";
import { gitPlaces } from "./git-places.ts";

/** What a sandboxed command may touch. All else can be read and not changed. Paths need not exist. */
export interface Layout {
  root: string;
  /** Must be seen, even in a folder that the sandbox replaces with its own. */
  readable: string[];
  writable: string[];
  readOnly: string[];
  hidden: string[];
  /** Must not be replaced, though what is in them may change. */
  pinned: string[];
}

/** `granted` is the writable folders besides the workspace and its git directory, with links resolved. */
export function layoutOf({ root, environment }: ShellSettings, granted: string[]): Layout {
  const homeAsGiven = homeFolder(environment);
  const home = homeAsGiven && resolvePath(root, homeAsGiven);
  const settings = configFolder(environment);
  const git = gitPlaces(root, home);
  const writable = [root, ...git.writable, ...granted];
  const credentials = home ? credentialsIn(home, writable) : [];
  return {
    root,
    readable: [...home ? [home] : [], git.top],
    writable,
    readOnly: [join(root, ".env"), join(root, "ivralo.json"), ...git.readOnly],
    hidden: [
      dataFolder(root),
      ...settings ? [resolvePath(root, settings)] : [],
      // Whoever works in such a folder, or names it under `writable`, means it to be seen.
      ...credentials.filter((path) => ![root, ...granted].some((folder) => isWithin(path, folder))),
    ],
    pinned: git.pinned,
  };
}

/** Those that may exist, or that a command could make. One listing is quicker than a look for each. */
function credentialsIn(home: string, writable: string[]): string[] {
  const isOpen = writable.some((folder) => isWithin(folder, home));
  const present = isOpen ? undefined : attempt(() => Array.from(Deno.readDirSync(home), ({ name }) => name));
  return CREDENTIALS.filter((path) => present?.includes(path.replace(/\/.*/, "")) ?? true).map((path) =>
    join(home, path)
  );
}

export function isWritable({ writable }: Layout, path: string): boolean {
  return writable.some((folder) => isWithin(folder, path));
}

/** The folders on the way to `paths` that a command could rename, so as to put its own in their place. */
export function movableParents(layout: Layout, paths: string[]): string[] {
  const parents = new Set<string>();
  for (const path of paths) {
    for (let up = dirname(path); up !== dirname(up) && isWritable(layout, dirname(up)); up = dirname(up)) {
      parents.add(up);
    }
  }
  return [...parents];
}
