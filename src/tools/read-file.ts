import * as z from "zod";
import { Failed } from "../record/failure.ts";
import { sha256 } from "../record/hash.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

const MOST_LINES = 2000;
const ROOM_FOR_LAST_LINE = 100;

export const readFile = defineTool({
  name: "read_file",
  description: "Read a text file, with line numbers.",
  input: z.strictObject({
    path: z.string().min(1),
    from_line: z.int().min(1).optional(),
    lines: z.int().min(1).optional(),
  }),
  parallel: true,
  plan({ path, from_line: first = 1, lines: wanted = MOST_LINES }, { root, room }) {
    const target = resolvePath(root, path);
    return {
      action: { kind: "read", path: target },
      async run() {
        const { readTextFile, splitLines } = await import("../workspace/text-file.ts");
        const file = workspacePath(root, target);
        const { bytes, text } = readTextFile(target, file);
        const lines = splitLines(text);
        if (first > Math.max(1, lines.length)) {
          throw new Failed("INVALID_ARGUMENT", `${file} has only ${lines.length} lines.`);
        }
        const shown: string[] = [];
        let size = ROOM_FOR_LAST_LINE;
        for (const line of lines.slice(first - 1, first - 1 + Math.min(wanted, MOST_LINES))) {
          const numbered = `${first + shown.length}\t${line}`;
          size += numbered.length + 1;
          if (size > room && shown.length > 0) break;
          shown.push(numbered);
        }
        const next = first + shown.length;
        if (next <= lines.length) {
          shown.push(`[The file has ${lines.length} lines. Go on with from_line ${next}.]`);
        }
        return { output: shown.join("\n"), source: { file, line: first, hash: await sha256(bytes) } };
      },
    };
  },
});
