// The programs that are known only to read, and with which arguments. An option that is not listed may
// write a file or start a program, as `sort -o` and `rg --pre` do.
import { wildcard } from "./disk.ts";
import { onlyFinds, splitFind } from "./find.ts";
import type { Arg, Reads, Scanned } from "./words.ts";
import { hasOption, optionValues, orHere, scanOptions } from "./words.ts";

type Reader = (args: Arg[]) => Reads | undefined;

/** A reader that knows these options, as `scanOptions` lists them. */
function reader(options: string, reads: (scanned: Scanned) => Reads | undefined | false): Reader {
  return (args) => {
    const scanned = scanOptions(args, options);
    // BSD programs take all that follows their first operand for files.
    const operands = new Set(scanned?.operands);
    const first = args.findIndex((arg) => operands.has(arg));
    const late = first < 0 ? [] : args.slice(first).filter((arg) => !operands.has(arg));
    const known = scanned && reads(scanned);
    return known ? { ...known, files: [...known.files ?? [], ...late] } : undefined;
  };
}

const files = ({ operands }: Scanned): Reads => ({ files: operands });
const names = ({ operands }: Scanned): Reads => ({ names: orHere(operands) });
const nothing = (): Reads => ({});

/** For programs whose first operand is a script, which must be `isHarmless`. */
function scripted(isHarmless: (script: string) => boolean): (scanned: Scanned) => Reads | false {
  return (scanned) => {
    const [first, ...rest] = scanned.operands;
    return first?.kind === "plain" && isHarmless(first.text) && { files: rest };
  };
}

const SED_TEXT = String.raw`(?:[^/\\\n[]|\\[^\n]|\[[^\]/\\\n[]+\](?!\]))*`;
const SED_ADDRESS = String.raw`(?:[\d$]+|[+~]\d+|/${SED_TEXT}/)`;
/** Printing, deleting and replacing: not `w`, `r` or `e`, which write, read and run. */
const SED_COMMAND = new RegExp(
  String
    .raw`\s*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)?!? ?(?:[pdq=]|s/${SED_TEXT}/[^/\\\n]*(?:\\[^\n][^/\\\n]*)*/[gpI\d]*) *(?:;|$)`,
  "gy",
);
const onlyPrints = (script: string): boolean =>
  !/\[\^?\]/.test(script) && script.replace(SED_COMMAND, "") === "";

const sed = reader("nErsuze: quiet silent regexp-extended", (scanned) => {
  const scripts = optionValues(scanned, "-e");
  return scripts.length > 0 ? scripts.every(onlyPrints) && files(scanned) : scripted(onlyPrints)(scanned);
});

function isHarmlessAwk(script: string): boolean {
  const redirects = script.split("print").slice(1).some((printed) => /[>|]/.test(printed));
  return !redirects && !/system|getline|ENVIRON|ARG[CV]|SYMTAB|@|\\\r?\n/.test(script);
}

/** `test -v` evaluates its operand, which can run a command. */
const test: Reader = (args) =>
  args.every(({ text }) => !/^-/.test(text) || /^-([defLnrswxz]|eq|ne|[lg][te])$/.test(text))
    ? { names: args }
    : undefined;

/** Not for tools such as yarn and cargo, which a project's own files can redirect to another program. */
const version = (...flags: string[]): Reader => ([flag, ...rest]) =>
  rest.length === 0 && ["--version", ...flags].includes(flag?.text ?? "") ? {} : undefined;

const checksum = reader("bta:", files);

export const READERS = new Map<string, Reader>(Object.entries({
  "cat": reader("AbeEnstTuv number", files),
  "head": reader("qvc:n: lines: bytes:", files),
  "tail": reader("qrvc:n: lines: bytes:", files),
  "wc": reader("clLmw lines words bytes chars", files),
  "nl": reader("b:n:s:v:w:", files),
  "tac": reader("", files),
  "rev": reader("", files),
  "cut": reader("sb:c:d:f: delimiter: fields: complement", files),
  "paste": reader("sd:", files),
  "column": reader("ts:", files),
  "comm": reader("", files),
  "cmp": reader("ls", files),
  "od": reader("abcdvxA:j:N:t:", files),
  "hexdump": reader("Ccvn:s:", files),
  "file": reader("bi mime mime-type brief", files),
  "md5sum": checksum,
  "sha1sum": checksum,
  "sha256sum": checksum,
  "shasum": checksum,
  "sort": reader("bdfghMnrsuVzk:t: reverse unique numeric-sort key:", files),
  // A second operand is where it writes.
  "uniq": reader("cdiu count", (scanned) => scanned.operands.length < 2 && files(scanned)),
  "diff": reader(
    "aBbciNqrsuwyU: brief recursive unified color side-by-side",
    (scanned) => ({ ...files(scanned), search: { followsLinks: true, picks: () => true } }),
  ),
  "grep": grepReads,
  "egrep": grepReads,
  "fgrep": grepReads,
  "rg": ripgrepReads,
  "sed": sed,
  "awk": reader("F:", scripted(isHarmlessAwk)),
  "jq": reader(
    "acCejMnrRsS raw-output compact-output slurp sort-keys tab null-input raw-input",
    scripted((filter) => !/(?<![.\w])(env|ENV|import|include|modulemeta)\b/.test(filter)),
  ),
  "ls": reader(
    "AaBCcdFfGghiklmnopRrSstUuX all almost-all color human-readable group-directories-first",
    names,
  ),
  "tree": reader("aCdFfhipsI:L:P: dirsfirst gitignore noreport", names),
  "du": reader("achkmsxd: max-depth: exclude: apparent-size", names),
  "stat": reader("c: format:", names),
  "realpath": reader("", names),
  "readlink": reader("f", names),
  "cd": reader(
    "",
    (scanned) => scanned.operands.length === 1 && scanned.operands[0]?.text !== "-" && names(scanned),
  ),
  "find": (args) => onlyFinds(args) ? { names: splitFind(args).starts } : undefined,
  "test": test,
  "[": test,
  "echo": (args) => ({ names: args.filter(({ kind }) => kind === "match") }),
  // `-v` and `%n` assign to a variable.
  "printf": ([format]) =>
    format?.kind === "plain" && !/^-v|%[^a-zA-Z]*[hjlLtz]*n/.test(format.text) ? {} : undefined,
  "date": reader("uRI", ({ operands }) => operands.every(({ text }) => text.startsWith("+")) && {}),
  "command": ([option]) => option?.text === "-v" ? {} : undefined,
  "tr": reader("cds", nothing),
  "seq": reader("ws:", nothing),
  "which": reader("a", nothing),
  "type": reader("at", nothing),
  "uname": reader("amnoprsv", nothing),
  "pwd": reader("LP", nothing),
  "basename": reader("", nothing),
  "dirname": reader("", nothing),
  "python": version("-V"),
  "python3": version("-V"),
  "node": version("-v"),
  "ruby": version("-v"),
  "gcc": version(),
  "make": version("-v"),
  "strings": reader("an:", files),
  "df": reader("hk", names),
  "id": nothing,
  "nproc": nothing,
  "whoami": nothing,
  "true": nothing,
  "false": nothing,
}));

const SHARED =
  "line-number ignore-case count invert-match word-regexp line-regexp only-matching fixed-strings " +
  "files-with-matches files-without-match with-filename no-filename quiet no-messages text null line-buffered " +
  "regexp: max-count: context: after-context: before-context:";
const GREP =
  `abcEFGHhIiLlnoPqRrsvwxZzA:B:C:e:m: ${SHARED} color colour recursive extended-regexp perl-regexp ` +
  "binary-files: include: exclude: exclude-dir:";
const RIPGREP =
  `.abcFHIiLlNnoPpqSsUuvwxA:B:C:d:e:g:j:M:m:r:T:t: ${SHARED} files hidden no-ignore no-ignore-vcs ` +
  "heading no-heading no-line-number smart-case case-sensitive multiline multiline-dotall pcre2 column " +
  "count-matches json vimgrep stats trim follow color: glob: type: type-not: max-depth: max-columns: " +
  "max-filesize: replace: sort:";

function grepReads(args: Arg[]): Reads | undefined {
  const scanned = scanOptions(args, GREP);
  const files = scanned && afterPattern(scanned);
  if (!files || !hasOption(scanned, "-r", "-R", "--recursive")) return files && { files };
  const filters = scanned.options.filter(({ name }) => name === "--include" || name === "--exclude")
    .map(({ name, value = "" }) => filter(value, name === "--include"));
  const skipped = optionValues(scanned, "--exclude-dir").map((glob) => filter(glob, false));
  const picks = ({ name, isFile }: Deno.DirEntry): boolean =>
    isFile ? passes(name, filters) ?? !filters[0]?.includes : passes(name, skipped) ?? true;
  return { files: orHere(files), search: { followsLinks: hasOption(scanned, "-R"), picks } };
}

function ripgrepReads(args: Arg[]): Reads | undefined {
  const scanned = scanOptions(args, RIPGREP);
  if (!scanned) return undefined;
  const followsLinks = hasOption(scanned, "-L", "--follow");
  if (hasOption(scanned, "--files")) return followsLinks ? undefined : { names: orHere(scanned.operands) };
  const files = afterPattern(scanned);
  const filters = optionValues(scanned, "-g", "--glob").map((glob) =>
    filter(glob.replace(/^!/, ""), glob[0] !== "!")
  );
  // Its type `sh` takes in .env, hidden though that is.
  const seesHidden = hasOption(scanned, "-.", "--hidden", "-u") ||
    optionValues(scanned, "-t", "--type").some((type) => type === "sh" || type === "all");
  const picks = ({ name, isFile }: Deno.DirEntry): boolean =>
    passes(name, filters) ??
      ((seesHidden || name[0] !== ".") && !(isFile && filters.some((each) => each.includes)));
  return files && { files: orHere(files), search: { followsLinks, picks } };
}

function afterPattern(scanned: Scanned): Arg[] | undefined {
  const { operands } = scanned;
  if (hasOption(scanned, "-e", "--regexp")) return operands;
  return operands[0]?.kind === "plain" ? operands.slice(1) : undefined;
}

interface Filter {
  includes: boolean;
  matches(name: string): boolean;
}

/** Where a glob says more than a name can answer, it errs towards the file being read. */
function filter(glob: string, includes: boolean): Filter {
  const name = includes ? glob.replace(/^[^{]*\//, "") : glob;
  const endings = includes ? name.match(/^\*\.\{([\w,]+)\}$/)?.[1]?.split(",") : undefined;
  if (endings) return { includes, matches: (each) => endings.some((ending) => each.endsWith(`.${ending}`)) };
  const pattern = /[[{\\/]/.test(name) ? undefined : wildcard(name);
  return { includes, matches: (each) => pattern?.test(each) ?? includes };
}

/** The last filter that matches decides. */
function passes(name: string, filters: Filter[]): boolean | undefined {
  return filters.findLast(({ matches }) => matches(name))?.includes;
}
