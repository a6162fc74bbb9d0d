import * as z from "zod";
import { resolvePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

const MOST_FILES = 1000;

export const listFiles = defineTool({
  name: "list_files",
  description: "List the files under a folder, by default the whole workspace.",
  input: z.strictObject({
    path: z.string().optional(),
    glob: z.string().optional().describe("Such as *.ts"),
  }),
  parallel: true,
  plan({ path = ".", glob }, { root, mayRead }) {
    const start = resolvePath(root, path);
    return {
      action: { kind: "read", path: start },
      async run() {
        const { walk } = await import("../workspace/walk.ts");
        const files = [...walk(root, start, { glob, mayRead })];
        const more = files.length - MOST_FILES;
        const ending = more > 0 ? [`[${more} more files. Narrow the path or the glob.]`] : [];
        return { output: [...files.slice(0, MOST_FILES), ...ending].join("\n") || "No files." };
      },
    };
  },
});
