import * as z from "zod";
import { resolvePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one that you have read.",
  input: z.strictObject({ path: z.string().min(1), content: z.string() }),
  plan({ path, content }, context) {
    const target = resolvePath(context.root, path);
    const change = async () => (await import("./change-file.ts")).rewrite(target, content, context);
    return {
      action: { kind: "write", path: target },
      preview: async () => (await change()).diff,
      run: async () => (await change()).apply(),
    };
  },
});
