import { join } from "node:path";
import * as z from "zod";
import { Failed, failureOf } from "../record/failure.ts";
import { resolvePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

const MOST_MATCHES = 200;

export const grep = defineTool({
  name: "grep",
  description: "Find the lines that match a regular expression, as file:line:text.",
  input: z.strictObject({
    pattern: z.string().min(1),
    path: z.string().optional(),
    glob: z.string().optional(),
  }),
  parallel: true,
  plan({ pattern, path = ".", glob }, { root, mayRead }) {
    const start = resolvePath(root, path);
    const expression = compile(pattern);
    return {
      action: { kind: "read", path: start },
      async run() {
        const { walk } = await import("../workspace/walk.ts");
        const { readTextFile, splitLines } = await import("../workspace/text-file.ts");
        const matches: string[] = [];
        for (const file of walk(root, start, { glob, mayRead })) {
          try {
            splitLines(readTextFile(join(root, file), file).text).forEach((line, i) => {
              if (expression.test(line)) matches.push(`${file}:${i + 1}:${line}`);
            });
          } catch (error) {
            if (!(error instanceof Failed)) throw error;
          }
        }
        const more = matches.length - MOST_MATCHES;
        const ending = more > 0 ? [`[${more} more matches. Narrow the search.]`] : [];
        return { output: [...matches.slice(0, MOST_MATCHES), ...ending].join("\n") || "No matches." };
      },
    };
  },
});

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw new Failed("INVALID_ARGUMENT", failureOf(error).message);
  }
}
