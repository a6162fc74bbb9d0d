// A file that does not exist cannot be mounted read-only, and neither can a link. Stand-ins for them would
// litter the workspace and its commits. So what a command puts in such a place is moved away when it ends.
import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { basename, join } from "../../base/path.ts";
import { makeDataFolder } from "../../workspace/paths.ts";
import type { SetAside } from "../shell.ts";
import { isWritable, type Layout } from "./layout.ts";

/** A protected place that no mount guards, and where it leads if it is a link. */
export interface Gap {
  path: string;
  link: string | undefined;
}

/** A line such as `git init`, `git clone` or setting one's name puts in a repository's config. */
const PLAIN_SETTING =
  /^\s*(\[(core|extensions|user|(remote|branch) "[\w./-]+")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email|url|fetch|remote|merge) = .*)?$/;

const IS_COMMITTED = "git cat-file -e HEAD:./ivralo.json && git diff --quiet HEAD -- ivralo.json";

/** Runs a command in the sandbox, where git may obey the repository's settings, and says if it succeeded. */
export type Probe = (command: string) => Promise<boolean>;

export function gapsOf(layout: Layout): Gap[] {
  return [...layout.pinned, ...layout.readOnly, ...layout.hidden]
    .filter((path) => isWritable(layout, path) && (entryAt(path)?.isSymlink ?? true))
    .map((path) => ({ path, link: linkAt(path) }));
}

/** An `ivralo.json` that a checkout brings may stay: like one in a clone, its values still need trust. */
export async function setAsideAfterCommand(
  root: string,
  gaps: Gap[],
  succeeds: Probe,
): Promise<SetAside[]> {
  const filled = gaps.filter(({ path, link }) => link !== undefined || entryAt(path));
  const config = filled.find(({ path, link }) => link === undefined && path === join(root, "ivralo.json"));
  const setAside = setAsideIntruders(root, filled.filter((gap) => gap !== config));
  if (!config || entryAt(config.path)?.isFile && await succeeds(IS_COMMITTED)) return setAside;
  return [...setAside, ...setAsideIntruders(root, [config])];
}

/** Nothing is deleted: it may be the user who made the file, while the command ran. */
function setAsideIntruders(root: string, gaps: Gap[]): SetAside[] {
  const setAside = [];
  for (const { path, link } of gaps) {
    if (link !== undefined && linkAt(path) === link) continue;
    const entry = entryAt(path);
    if (entry && (link !== undefined || !isFromGitInit(path, entry))) {
      setAside.push({ path, to: moveAway(root, path) });
    }
    if (link !== undefined) Deno.symlinkSync(link, path);
  }
  return setAside;
}

/**
 * What appears between two commands may be the user's, or a background process's. But git never puts a
 * `commondir` where there was none, and one would have it take hooks and config from somewhere else.
 */
export function setAsideLatecomers(root: string, gaps: Gap[] = []): void {
  setAsideIntruders(root, gaps.filter(({ path }) => basename(path) === "commondir"));
}

function linkAt(path: string): string | undefined {
  return attempt(() => Deno.readLinkSync(path));
}

function isFromGitInit(path: string, { isDirectory, isFile }: Deno.FileInfo): boolean | undefined {
  return attempt(() => {
    switch (basename(path)) {
      case ".git":
        return isDirectory;
      case "hooks":
        return isDirectory && [...Deno.readDirSync(path)].every(({ name }) => name.endsWith(".sample"));
      case "config":
        return isFile && Deno.readTextFileSync(path).split("\n").every((line) => PLAIN_SETTING.test(line));
    }
  });
}

function moveAway(root: string, path: string): string {
  const suffix = `set-aside-${crypto.randomUUID().slice(0, 8)}`;
  const move = (to: string): string => (Deno.renameSync(path, to), to);
  // The data folder may be on another disk.
  return attempt(() => move(join(makeDataFolder(root), `${basename(path)}.${suffix}`))) ??
    move(`${path}.${suffix}`);
}
