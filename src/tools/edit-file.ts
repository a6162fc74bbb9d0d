import * as z from "zod";
import { locate } from "../workspace/paths.ts";
import { changePlan } from "./change-plan.ts";
import { defineTool, filePath } from "./tool.ts";

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace old_text with new_text in a file. Copy old_text exactly, without line numbers, " +
    "and enough of it to match once.",
  input: z.strictObject({
    path: filePath,
    old_text: z.string().min(1, "give the text to replace, or use write_file for a new file"),
    new_text: z.string(),
    all: z.boolean().optional().describe("Replace every match"),
  }),
  plan({ path, ...edit }, context) {
    const target = locate(context.root, path);
    return changePlan(target, ({ replace }) => replace(target, edit, context));
  },
});
