import { sha256 } from "../base/bytes.ts";
import { Failed } from "../base/errors.ts";
import { countLineFeeds, cutBefore, linesOf } from "../base/text.ts";
import { locate, workspacePath } from "../workspace/paths.ts";
import { Page } from "./output.ts";
import { defineTool, filePath, type ToolContext, type ToolResult } from "./tool.ts";

const MAX_LINES = 2000;

export const readFile = defineTool({
  name: "read_file",
  action: { kind: "read", keys: ["path"] },
  description: "Read a text file. Each line comes after its number and a tab.",
  input: {
    path: filePath,
    from_line: { type: "integer", optional: true, minimum: 0 },
    lines: { type: "integer", optional: true, minimum: 1, description: "How many. Leave out to read all" },
  },
  parallel: true,
  plan({ path, from_line, lines = MAX_LINES }, context) {
    const target = locate(context.root, path);
    return {
      action: { kind: "read", path: target },
      run: () => read(target, from_line || 1, Math.min(lines, MAX_LINES), context),
    };
  },
});

async function read(path: string, first: number, wanted: number, context: ToolContext): Promise<ToolResult> {
  const { hasForeignBytes, readTextFile } = await import("../workspace/text-file.ts");
  const file = workspacePath(context.root, path);
  const { bytes, text } = readTextFile(path, file);
  const total = text ? countLineFeeds(text, 0, text.length - 1) + 1 : 0;
  if (first > Math.max(1, total)) throw new Failed("INVALID_ARGUMENT", `${file} ends at line ${total}.`);

  const page = new Page(context.room);
  let clipped: string | undefined;
  for (const line of linesOf(text).drop(first - 1).take(wanted)) {
    const numbered = `${first + page.lines.length}\t${line}`;
    if (page.add(numbered)) continue;
    if (page.lines.length === 0) {
      page.add(numbered.slice(0, cutBefore(numbered, page.left - 1)));
      clipped =
        `Line ${first} is cut short: it has ${line.length} characters. Use grep to find a part of it.`;
    }
    break;
  }
  const next = first + page.lines.length;
  const result = page.result(
    total === 0 && "The file is empty.",
    clipped,
    hasForeignBytes({ bytes, text }) &&
      "The file is not UTF-8: \ufffd stands for a byte of another encoding.",
    total === 1 && /\r./.test(text) && "Its lines end with CR alone, so they count as one.",
    next <= total && `The file has ${total} lines. Go on with from_line ${next}.`,
  );
  const lines = clipped ? 0 : page.lines.length;
  const part = lines < total ? { lines, of: total } : undefined;
  return { ...result, layout: "numbered", source: { file, line: first, part, hash: await sha256(bytes) } };
}
