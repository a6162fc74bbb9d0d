// The tools that look through many files.
import { Failed } from "../base/errors.ts";
import { yieldPeriodically } from "../base/time.ts";
import { locate } from "../workspace/paths.ts";
import type { Scope } from "../workspace/walk.ts";
import { Page } from "./output.ts";
import { defineTool, type ToolContext, type ToolResult } from "./tool.ts";

const MAX_ENTRIES = 500;

export const listFiles = defineTool({
  name: "list_files",
  action: { kind: "search", keys: ["path"] },
  description: "List the files under a folder, by default the whole project.",
  input: {
    path: { type: "string", optional: true, description: "A relative path" },
    glob: { type: "string", optional: true, maxLength: 1000, description: "Such as *.ts" },
  },
  parallel: true,
  plan({ path = ".", glob }, context) {
    const { root, mayRead, room } = context;
    const start = locate(root, path);
    return {
      action: { kind: "read", path: start },
      async run() {
        const { walk } = await import("../workspace/walk.ts");
        const folders = await Array.fromAsync(
          walk({ root, start, glob, mayRead, yieldTurn: yieldPeriodically(context) }),
        );
        return { ...listing(folders.flat().map(({ file }) => file), room), layout: "paths" };
      },
    };
  },
});

/** Every file if they fit. Else the tree as deep as fits, since its first few folders alone would mislead. */
function listing(files: string[], room: number): ToolResult {
  const page = new Page(room);
  const fits = (entries: string[]): boolean =>
    entries.length <= MAX_ENTRIES && entries.join("\n").length < page.left;
  let entries = files;
  if (!fits(files)) {
    let depth = 1;
    while (foldedAt(depth, files).length === 1 && files.length > 1) depth++;
    entries = foldedAt(depth, files);
    for (let deeper; fits(deeper = foldedAt(++depth, files));) entries = deeper;
  }
  entries.slice(0, MAX_ENTRIES).every((entry) => page.add(entry));
  return page.result(
    files.length === 0 && "No files.",
    entries !== files && `Not all of the ${files.length} files are shown. Narrow the path or the glob.`,
  );
}

/** The files down to a depth, and a count for each folder there. */
function foldedAt(depth: number, files: string[]): string[] {
  const groups = Map.groupBy(files, (file) => file.split("/", depth).join("/"));
  return [...groups].map(([name, inside]) =>
    inside.length === 1 ? inside[0]! : `[${name}/ has ${inside.length} files]`
  );
}

const MAX_MATCHES = 200;
const MAX_NAMED = 3;

export const grep = defineTool({
  name: "grep",
  action: { kind: "search", keys: ["pattern"] },
  description: "Find lines in the project's files, as file:line:text.",
  input: {
    pattern: {
      type: "string",
      minLength: 1,
      maxLength: 2000,
      description: "Text or a regular expression. (?i) in front ignores case",
    },
    path: { type: "string", optional: true, description: "A relative path. Leave out to search all" },
    glob: { type: "string", optional: true, maxLength: 1000, description: "Such as *.ts" },
  },
  parallel: true,
  plan({ pattern, path = ".", glob }, context) {
    const { root, mayRead, room } = context;
    const start = locate(root, path);
    return {
      action: { kind: "read", path: start },
      run: () =>
        matchingLines(pattern, { root, start, glob, mayRead, yieldTurn: yieldPeriodically(context) }, room),
    };
  },
});

async function matchingLines(pattern: string, scope: Scope, room: number): Promise<ToolResult> {
  const { compilePattern } = await import("../workspace/pattern.ts");
  const { scan } = await import("../workspace/scan.ts");
  const found = await scan(scope, compilePattern(pattern), MAX_MATCHES + 1);
  const { matches, slow, unread, foreign } = found;
  const page = new Page(room);
  matches.slice(0, MAX_MATCHES).every(({ file, line, text }) => page.add(`${file}:${line}:${text}`));
  const result = page.result(
    page.lines.length < matches.length && "There are more matches. Narrow the pattern, the path or the glob.",
    matches.length + slow.length === 0 && noMatches(pattern, found.hasFiles),
    unread.length > 0 && `Too large or not readable: ${some(unread)}.`,
    foreign.length > 0 && `Only ASCII can be found in files that are not UTF-8: ${some(foreign)}.`,
  );
  if (slow.length === 0) return { ...result, layout: "matches" };
  const message = `The pattern was too slow on ${some(slow)}, so matches may be missing. ` +
    "Use fewer * and +, or narrow the path.";
  return { ...result, layout: "matches", failure: { code: "TIMEOUT", message } };
}

function noMatches(pattern: string, hasFiles: boolean): string {
  if (!hasFiles) return "No files to search. Check the path and the glob.";
  if (/\w\\\|\w/.test(pattern)) return "No matches. For a or b, write a|b without a backslash.";
  return /\n|\\n/.test(pattern) ? "No matches. A pattern sees one line at a time." : "No matches.";
}

function some(files: string[]): string {
  const names = [...new Set(files)];
  return names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? " and more" : "");
}

const MAX_PASSAGES = 8;
/** In code these are rare, and would count for much. */
const QUESTION_WORDS = /^(a|an|are|do|does|how|i|in|is|it|of|the|to|we|what|when|where|which|who|why)$/;

export const search = defineTool({
  name: "search",
  action: { kind: "search", keys: ["query"] },
  description: "Find the passages of the project that best match some words. For exact text use grep.",
  input: { query: { type: "string", minLength: 1, maxLength: 10_000 } },
  parallel: true,
  plan: ({ query }, context) => ({
    action: { kind: "read", path: context.root },
    run: () => bestPassages(query, context),
  }),
});

async function bestPassages(text: string, context: ToolContext): Promise<ToolResult> {
  const { parseQuery } = await import("../workspace/index/words.ts");
  const { searchFiles, tooLargeFiles } = await import("../workspace/index/files.ts");
  const { root, mayRead, room } = context;
  const words = parseQuery(text);
  if (words.length === 0) throw new Failed("INVALID_ARGUMENT", "query has no words. Use grep for symbols.");
  const telling = words.filter(([word = ""]) => !QUESTION_WORDS.test(word));
  const scope = { root, start: root, mayRead, yieldTurn: yieldPeriodically(context) };
  const passages = await searchFiles(scope, telling.length > 0 ? telling : words, MAX_PASSAGES);

  const page = new Page(room);
  for (const { file, firstLine, lines } of passages) {
    const numbered = lines.map((line, i) => `${file}:${firstLine + i}:${line}`);
    if (page.lines.length === 0) numbered.every((line) => page.add(line));
    else page.add(`\n${numbered.join("\n")}`);
  }
  const skipped = passages.length === 0 ? await tooLargeFiles(scope) : [];
  const result = page.result(
    passages.length === 0 && "No passage has these words. Try others, or grep.",
    skipped.length > 0 && `Too large for search, but not for grep: ${some(skipped)}.`,
  );
  return { ...result, layout: "matches" };
}
