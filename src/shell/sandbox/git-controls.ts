// Git's hooks and config are read-only mounts. But what does not exist yet cannot be mounted, and neither can a
// link. So what a command puts in such a place is renamed when it ends, before the user's git can obey it.
import { randomHex } from "../../base/bytes.ts";
import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { basename, join } from "../../base/path.ts";
import { HISTORY_FILE } from "../../store/sqlite.ts";
import { dataFolder } from "../../workspace/paths.ts";
import { isWritable, type Layout } from "./layout.ts";

/** A place of git's that no mount guards, and where it leads if it is a link. */
export interface Gap {
  path: string;
  link: string | undefined;
}

/** A line such as `git init`, `git clone` or setting one's name puts in a repository's config. */
const PLAIN_SETTING =
  /^\s*(\[(core|extensions|user|(remote|branch) "[\w./-]+")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email|url|fetch|remote|merge) = .*)?$/;

export function gapsOf(layout: Layout): Gap[] {
  // The next run would take a history there for an earlier release's, and move it into ours.
  const oldHistory = attempt(() => join(dataFolder(layout.root), HISTORY_FILE)) ?? [];
  return [...layout.pinned, ...layout.readOnly].concat(oldHistory)
    .filter((path) => isWritable(layout, path) && (entryAt(path)?.isSymlink ?? true))
    .map((path) => ({ path, link: linkAt(path) }));
}

/** Gives the new names. Nothing is deleted: it may be the user who made the file, while the command ran. */
export function disableNewControls(gaps: Gap[]): string[] {
  const disabled = [];
  for (const { path, link } of gaps) {
    if (link !== undefined && linkAt(path) === link) continue;
    const entry = entryAt(path);
    if (entry && (link !== undefined || !isFromGitInit(path, entry))) {
      const to = `${path}.disabled-${randomHex(8)}`;
      Deno.renameSync(path, to);
      disabled.push(to);
    }
    if (link !== undefined) Deno.symlinkSync(link, path);
  }
  return disabled;
}

/**
 * What appears between two commands may be the user's, or a background process's. But git never puts a
 * `commondir` where there was none, and one would have it take hooks and config from somewhere else.
 */
export function disableLatecomers(gaps: Gap[] = []): void {
  disableNewControls(gaps.filter(({ path }) => basename(path) === "commondir"));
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
