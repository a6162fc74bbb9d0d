import { hasOption, scanOptions } from "./options.ts";
import { type Arg, plain, type Reads } from "./words.ts";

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
export function splitGit(args: Arg[]): { folder: string; rest: Arg[] } | undefined {
  const scanned = scanOptions(args, "PC: no-pager no-optional-locks", true);
  const folders = scanned?.options.filter(({ name }) => name === "-C") ?? [];
  return scanned && folders.length <= 1
    ? { folder: folders[0]?.value ?? ".", rest: scanned.operands }
    : undefined;
}

/** `words` are the subcommand and its arguments. */
export function gitReads([subcommand, ...args]: Arg[]): Reads | undefined {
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
