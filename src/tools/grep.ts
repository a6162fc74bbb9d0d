import { yieldPeriodically } from "../base/time.ts";
import { locate } from "../workspace/paths.ts";
import type { Scope } from "../workspace/walk.ts";
import { Page } from "./output.ts";
import { defineTool, type ToolResult } from "./tool.ts";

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
