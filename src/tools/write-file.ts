import * as z from "zod";
import { locate } from "../workspace/paths.ts";
import { changePlan } from "./change-plan.ts";
import { defineTool, filePath } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one that you have read. To change a part, use edit_file.",
  input: z.strictObject({
    path: filePath.refine((path) => !/[\\/]$/.test(path), "end it with the file's name, not a slash"),
    content: z.string(),
  }),
  plan({ path, content }, context) {
    const target = locate(context.root, path);
    return changePlan(target, ({ rewrite }) => rewrite(target, content, context));
  },
});
