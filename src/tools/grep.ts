import * as z from "zod";
import { pacer } from "../workspace/pace.ts";
import { locate } from "../workspace/paths.ts";
import type { Scope } from "../workspace/walk.ts";
import { Page } from "./page.ts";
import { defineTool, type ToolResult } from "./tool.ts";

const MOST_MATCHES = 200;
const MOST_SLOW_FILES = 3;

export const grep = defineTool({
  name: "grep",
  description: "Find the lines that match a regular expression, as file:line:text. (?i) ignores case.",
  input: z.strictObject({
    pattern: z.string().min(1).max(10_000),
    path: z.string().optional(),
    glob: z.string().max(1000).optional(),
  }),
  parallel: true,
  plan({ pattern, path = ".", glob }, context) {
    const { root, mayRead, room } = context;
    const start = locate(root, path);
    return {
      action: { kind: "read", path: start },
      run: () => matchingLines(pattern, { root, start, glob, mayRead, pace: pacer(context) }, room),
    };
  },
});

async function matchingLines(pattern: string, scope: Scope, room: number): Promise<ToolResult> {
  const { compilePattern } = await import("../workspace/pattern.ts");
  const { scan } = await import("../workspace/scan.ts");
  const page = new Page(room);
  const skipped = { slow: [] as string[], unread: [] as string[] };
  let isFull = false;
  for await (const found of scan(scope, compilePattern(pattern), MOST_MATCHES + 1)) {
    if (found.kind !== "match") skipped[found.kind].push(found.file);
    else {isFull = page.lines.length === MOST_MATCHES ||
        !page.add(`${found.file}:${found.line}:${found.text}`);}
    if (isFull || skipped.slow.length === MOST_SLOW_FILES) break;
  }
  const { slow, unread } = skipped;
  const output = page.text(
    isFull
      ? "There are more matches. Narrow the pattern, the path or the glob."
      : page.lines.length + slow.length === 0 && "No matches.",
    unread.length > 0 &&
      `Too large or not readable: ${unread.slice(0, 3).join(", ")}${unread[3] ? " and more" : ""}.`,
  );
  if (slow.length === 0) return { output };
  const message = `The pattern was too slow on ${slow.join(", ")}, so matches may be missing. ` +
    "Use fewer * and +, or narrow the path.";
  return { output, failure: { code: "TIMEOUT", message } };
}
