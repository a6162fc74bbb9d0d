import { Failed } from "../record/failure.ts";
import { locate } from "../workspace/paths.ts";
import { filePath } from "./arguments.ts";
import { changePlan } from "./change-plan.ts";
import { defineTool } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one that you have read. To change a part, use edit_file.",
  input: {
    path: filePath,
    content: { type: "string" },
  },
  plan({ path, content }, context) {
    if (/[\\/]$/.test(path)) {
      throw new Failed("INVALID_ARGUMENT", "End the path with the file's name, not a slash.");
    }
    const target = locate(context.root, path);
    return changePlan(target, ({ rewrite }) => rewrite(target, content, context));
  },
});
