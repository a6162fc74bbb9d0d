// grep and ripgrep, which read whole folders.
import { wildcard } from "./disk.ts";
import { hasOption, optionValues, type Scanned, scanOptions } from "./options.ts";
import { type Arg, orHere, type Reads } from "./words.ts";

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

export function grepReads(args: Arg[]): Reads | undefined {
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

export function ripgrepReads(args: Arg[]): Reads | undefined {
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
