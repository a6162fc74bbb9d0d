import * as z from "zod";
import { resolvePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace old_text with new_text in a file. old_text must match exactly and once, without line numbers.",
  input: z.strictObject({
    path: z.string().min(1),
    old_text: z.string().min(1),
    new_text: z.string(),
    all: z.boolean().optional().describe("Replace every match"),
  }),
  plan({ path, ...edit }, context) {
    const target = resolvePath(context.root, path);
    const change = async () => (await import("./change-file.ts")).replace(target, edit, context);
    return {
      action: { kind: "write", path: target },
      preview: async () => (await change()).diff,
      run: async () => (await change()).apply(),
    };
  },
});
