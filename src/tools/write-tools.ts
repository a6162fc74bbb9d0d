import { Failed } from "../base/errors.ts";
import { locate, workspacePath } from "../workspace/paths.ts";
import type { Change } from "./change-file.ts";
import { defineTool, filePath, type Plan, type ToolContext } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  action: { kind: "edit", keys: ["path"] },
  description: "Create a file, or replace all of one that you have read. To change a part, use edit_file.",
  input: { path: filePath, content: { type: "string" } },
  plan({ path, content }, context) {
    if (/[\\/]$/.test(path)) {
      throw new Failed("INVALID_ARGUMENT", "End the path with the file's name, not a slash.");
    }
    const target = locate(context.root, path);
    return changePlan(target, context, ({ rewrite }) => rewrite(target, content, context));
  },
});

export const editFile = defineTool({
  name: "edit_file",
  action: { kind: "edit", keys: ["path"] },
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
    return changePlan(target, context, ({ replace }) => replace(target, edit, context));
  },
});

function changePlan(
  path: string,
  { root }: ToolContext,
  workOut: (changes: typeof import("./change-file.ts")) => Promise<Change>,
): Plan {
  let previewed: Change | undefined;
  return {
    action: { kind: "write", path },
    async preview() {
      previewed = await workOut(await import("./change-file.ts"));
      return previewed.diff;
    },
    async run() {
      const changes = await import("./change-file.ts");
      return changes.applyChange(workspacePath(root, path), () => workOut(changes), previewed);
    },
  };
}
