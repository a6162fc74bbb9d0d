import { Failed } from "../record/failure.ts";
import { locate } from "../workspace/paths.ts";
import { filePath } from "./arguments.ts";
import { changePlan } from "./change-plan.ts";
import { defineTool } from "./tool.ts";

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace old_text with new_text in a file. Copy old_text exactly, without line numbers, " +
    "and enough of it to match once.",
  input: {
    path: filePath,
    old_text: { type: "string" },
    new_text: { type: "string" },
    all: { type: "boolean", optional: true, description: "Replace every match" },
  },
  plan({ path, ...edit }, context) {
    if (!edit.old_text) {
      throw new Failed(
        "INVALID_ARGUMENT",
        "old_text: give the text to replace, or use write_file for a new file.",
      );
    }
    const target = locate(context.root, path);
    return changePlan(target, ({ replace }) => replace(target, edit, context));
  },
});
