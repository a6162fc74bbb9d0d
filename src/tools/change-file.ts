// What `write_file` and `edit_file` share: the checks before a change, its diff, and the write.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { dirname } from "node:path";
import { Failed } from "../record/failure.ts";
import { sha256 } from "../record/hash.ts";
import { MASK } from "../record/secrets.ts";
import { workspacePath } from "../workspace/paths.ts";
import { entryAt } from "../workspace/root.ts";
import { readTextFile } from "../workspace/text-file.ts";
import type { ToolContext, ToolResult } from "./tool.ts";

export interface Change {
  diff: string;
  apply(): Promise<ToolResult>;
}

export async function rewrite(path: string, content: string, context: ToolContext): Promise<Change> {
  const file = workspacePath(context.root, path);
  if (!entryAt(path)) return change(path, file, "", content);
  if (!context.seen.has(file)) {
    throw new Failed("CONFLICT", `${file} exists. Read it before you overwrite it.`);
  }
  return change(path, file, await currentText(path, file, context), content);
}

export async function replace(
  path: string,
  edit: { old_text: string; new_text: string; all?: boolean },
  context: ToolContext,
): Promise<Change> {
  const file = workspacePath(context.root, path);
  const before = await currentText(path, file, context);
  const parts = before.split(edit.old_text);
  if (parts.length === 1) {
    throw new Failed("PATCH_CONFLICT", `old_text is not in ${file}. Read the file and copy it exactly.`);
  }
  if (parts.length > 2 && !edit.all) {
    throw new Failed(
      "PATCH_CONFLICT",
      `old_text occurs ${parts.length - 1} times in ${file}. Include more of it, or set all.`,
    );
  }
  return change(path, file, before, parts.join(edit.new_text));
}

async function currentText(path: string, file: string, { seen }: ToolContext): Promise<string> {
  const { bytes, text } = readTextFile(path, file);
  if (seen.has(file) && seen.get(file) !== await sha256(bytes)) {
    throw new Failed("CONFLICT", `${file} has changed since you read it. Read it again.`);
  }
  return text;
}

function change(path: string, file: string, before: string, after: string): Change {
  if (after.split(MASK).length > before.split(MASK).length) {
    throw new Failed(
      "REFUSED_BY_POLICY",
      `rule masked-value: this would write ${MASK} in place of the real value`,
    );
  }
  const diff = createTwoFilesPatch(file, file, before, after, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  });
  return {
    diff,
    async apply() {
      const bytes = new TextEncoder().encode(after);
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeFileSync(path, bytes);
      return { output: `Wrote ${file}.`, diff, source: { file, hash: await sha256(bytes) } };
    },
  };
}
