// What keeps a command from being known only to read the workspace.
import { posix } from "../../base/path.ts";
import { holds, isInHistory, isSecretFile, isSecretFileName, pathBelow } from "../paths.ts";
import type { Disk } from "./disk.ts";
import { READERS } from "./readers.ts";
import type { Invocation } from "./script.ts";
import type { Arg, Folder, Reads, Search } from "./words.ts";
import { hasOption, plain, programName, scanOptions } from "./words.ts";

/** Why something is not known only to read the workspace. With `isSecret`, it names a file of secrets. */
export interface Concern {
  reason: string;
  isSecret?: boolean;
}

/** None where the program is known only to read, and only what the file tools may read. */
export function concernsOf({ words, folder }: Invocation, disk: Disk, trustsGit: boolean): Concern[] {
  const [program, ...rest] = words;
  const name = program?.text.replace(/^\/(usr\/)?bin\//, "") ?? "";
  const reader = READERS.get(name);
  const mayChange = [{ reason: `${programName(program).slice(0, 64)} may change things` }];
  if (!reader && name !== "git") return mayChange;

  const args = disk.withMatches(folder, rest);
  const unclear = args.some(({ kind }) => kind === "unknown")
    ? [{ reason: `the arguments of ${name} are not known before it runs` }]
    : [];
  const git = reader ? undefined : splitGit(args);
  const reads = reader ? reader(args) : git && gitReads(git.rest);
  if (!reads) return [{ reason: `${name} may change things with these arguments` }];
  if (!git) return [...unclear, ...concernsOfReads(reads, folder, disk)];
  const start = disk.locate(folder, git.folder);
  const isTrusted = trustsGit && isInOwnRepository(start, disk);
  const programs = isTrusted ? [] : [{ reason: "git runs programs that a repository's config names" }];
  return [...unclear, ...programs, ...concernsOfReads(reads, start, disk)];
}

export function concernsOfReads(
  { files = [], names = [], search }: Reads,
  folder: Folder,
  disk: Disk,
): Concern[] {
  const { rules } = disk;
  const concernOf = ({ text }: Arg, showsContents: boolean): Concern | undefined => {
    const path = disk.locate(folder, text);
    const shown = text.slice(0, 200);
    // `.env` may be a link to a file of any name, or a Python environment's folder.
    const isSecret = showsContents && (isSecretFile(text, rules) || path && isSecretFile(path, rules));
    if (isSecret && exists(path, disk)) return { reason: `${shown} may hold secrets`, isSecret: true };
    const below = path === undefined ? undefined : pathBelow(rules.root, path, rules);
    if (!path || below === undefined) return { reason: `${shown} is outside the workspace` };
    if (isInHistory(path, rules)) return { reason: `${shown} is in ivralo's own history` };
    if (isSecret) return { reason: `${shown} may hold secrets` };
    const found = showsContents && search && firstUnsafeIn(path, search, disk);
    if (found) {
      return { reason: `it would also read ${posix.relative(rules.root, found)}, which the grep tool skips` };
    }
  };
  return [...files.map((arg) => concernOf(arg, true)), ...names.map((arg) => concernOf(arg, false))]
    .filter((concern) => concern !== undefined);
}

/** A word such as the `config.key` of `git log -S config.key` looks like a key file, and is none. */
function exists(path: string | undefined, disk: Disk): boolean {
  return path !== undefined && disk.has(posix.dirname(path), posix.basename(path));
}

/** The first secret file that a search of `folder` would open, or link that it would follow. */
function firstUnsafeIn(folder: string, search: Search, disk: Disk): string | undefined {
  for (const entry of disk.entries(folder) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.isSymlink && search.followsLinks) return path;
    if (entry.isSymlink || !search.picks(entry)) continue;
    if (entry.isFile && isSecretFileName(entry.name)) return path;
    // These are large, and hold no file of the user's own.
    const isSkipped = !search.followsLinks && /^(node_modules|\.git|\.ivralo|\.?venv)$/.test(entry.name);
    const found = entry.isDirectory && !isSkipped && firstUnsafeIn(path, search, disk);
    if (found) return found;
  }
}

/** A clone cannot bring a config for its own `.git`, but it can hold a bare repository that has one. */
function isInOwnRepository(folder: Folder, disk: Disk): boolean {
  if (folder === undefined || !holds(disk.rules.root, folder, disk.rules)) return false;
  if (disk.has(folder, ".git")) return true;
  return folder !== disk.rules.root && !disk.has(folder, "HEAD") &&
    isInOwnRepository(posix.dirname(folder), disk);
}

const SHOW_CONTENTS = /^(diff|log|show|blame|grep|shortlog|cat-file)$/;
const SHOW_NAMES = /^(status|ls-files|ls-tree|rev-parse|rev-list|describe|merge-base|show-ref|check-ignore)$/;

/** Options that write a file, run a program or read beyond what is tracked. git takes any unambiguous start of one. */
const UNSAFE_OPTIONS =
  ("output ext-diff textconv filters no-index untracked no-exclude-standard show-signature help " +
    "open-files-in-pager contents ignore-revs-file exclude-from exclude-per-directory resolve-git-dir").split(
      " ",
    );

/** Subcommands that change things unless they are given only these options, and no operand. */
const LISTINGS = new Map([
  ["branch", "arv all remotes verbose list show-current no-color merged no-merged contains: sort: format:"],
  ["tag", "ln list contains: points-at: sort:"],
  ["remote", "v verbose"],
  ["reflog", "n: oneline"],
]);

/** Takes `-C DIR` and `--no-pager` off the front. No other option there is known to be harmless. */
function splitGit(args: Arg[]): { folder: string; rest: Arg[] } | undefined {
  const scanned = scanOptions(args, "PC: no-pager no-optional-locks", true);
  const folders = scanned?.options.filter(({ name }) => name === "-C") ?? [];
  return scanned && folders.length <= 1
    ? { folder: folders[0]?.value ?? ".", rest: scanned.operands }
    : undefined;
}

/** `words` are the subcommand and its arguments. */
function gitReads([subcommand, ...args]: Arg[]): Reads | undefined {
  const name = subcommand?.kind === "plain" ? subcommand.text : "";
  if (/^(stash|worktree)$/.test(name)) return args.length === 1 && args[0]?.text === "list" ? {} : undefined;
  const listing = LISTINGS.get(name);
  if (listing) {
    const scanned = scanOptions(args, listing);
    return scanned && (scanned.operands.length === 0 || hasOption(scanned, "-l", "--list")) ? {} : undefined;
  }
  if (!SHOW_CONTENTS.test(name) && !SHOW_NAMES.test(name) || args.some((arg) => isUnsafe(arg, name))) {
    return undefined;
  }
  // Revisions pass for paths inside the workspace. `HEAD:.env` names a file too.
  const paths = args.filter(({ text }) => !text.startsWith("-") || text.includes("/../"))
    .flatMap((arg) => arg.text.includes(":") && !/^:[!^(]/.test(arg.text) ? [arg, afterColon(arg)] : [arg]);
  if (name === "grep") paths.splice(0, args.some(({ text }) => /^-\w*e/.test(text)) ? 0 : 1);
  return SHOW_NAMES.test(name) ? { names: paths } : { files: paths };
}

function afterColon({ text }: Arg): Arg {
  return plain(`./${text.slice(text.lastIndexOf(":") + 1)}`);
}

function isUnsafe({ text, kind }: Arg, subcommand: string): boolean {
  if (kind === "match") return text.startsWith("-");
  const long = text.match(/^--([^=]+)/)?.[1];
  // A signature's placeholder runs gpg.
  if (text.includes("%G")) return true;
  if (long) return !/^(text|exclude)$/.test(long) && UNSAFE_OPTIONS.some((option) => option.startsWith(long));
  const letters = { grep: /^-\w*[Of]/, blame: /^-\w*S/, "ls-files": /^-\w*X/ }[subcommand] ??
    /^-[a-zA-FH-RT-Z]*O/;
  return letters.test(text);
}
