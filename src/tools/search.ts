import { Failed } from "../base/errors.ts";
import { yieldPeriodically } from "../base/time.ts";
import { Page } from "./output.ts";
import { defineTool, type ToolContext, type ToolResult } from "./tool.ts";

const MAX_PASSAGES = 8;
/** In code these are rare, and would count for much. */
const QUESTION_WORDS = /^(a|an|are|do|does|how|i|in|is|it|of|the|to|we|what|when|where|which|who|why)$/;

export const search = defineTool({
  name: "search",
  action: { kind: "search", keys: ["query"] },
  description: "Find the passages of the project that best match some words. For exact text use grep.",
  input: {
    query: { type: "string", minLength: 1, maxLength: 10_000 },
  },
  parallel: true,
  plan: ({ query }, context) => ({
    action: { kind: "read", path: context.root },
    run: () => bestPassages(query, context),
  }),
});

async function bestPassages(text: string, context: ToolContext): Promise<ToolResult> {
  const { parseQuery } = await import("../workspace/index/words.ts");
  const { searchFiles } = await import("../workspace/index/files.ts");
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
  const result = page.result(passages.length === 0 && "No passage has these words. Try others, or grep.");
  return { ...result, layout: "matches" };
}
