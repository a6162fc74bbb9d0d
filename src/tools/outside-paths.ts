// An absolute path means the same file to a file tool as to a command, though the sandbox keeps some elsewhere.
import { entryAt } from "../base/files.ts";
import { isAbsolute, resolve } from "../base/path.ts";
import { isObject } from "../record/call.ts";
import type { Shell } from "../shell/shell.ts";
import { isWithin, locate, workspacePath } from "../workspace/paths.ts";
import type { Plan, Tool, ToolContext, ToolResult } from "./tool.ts";

const FILE_KINDS = ["read", "search", "edit"];

/** A tool's plan, also where its `path` names a place outside the workspace. */
export async function planAnywhere(tool: Tool, args: unknown, context: ToolContext): Promise<Plan> {
  const { root, shell } = context;
  const given = FILE_KINDS.includes(tool.action?.kind ?? "") && isObject(args) && "path" in args && args.path;
  const isOutside = typeof given === "string" && (isAbsolute(given) || given.startsWith("$TMPDIR/")) &&
    !given.includes("\0") && !isWithin(root, resolve(root, withTemporary(given, "/tmp")));
  if (!isOutside) return tool.plan(args, context);

  const { path, isTemporary } = await placeOf(given, root, shell, tool.action?.kind === "edit");
  const plan = await tool.plan({ ...args as object, path }, context);
  if (!("path" in plan.action) || isWithin(root, plan.action.path)) return plan;
  // A path that a model has made up is not worth a question.
  const outside = isTemporary ? "temporary" : entryAt(plan.action.path) && "named";
  const name = workspacePath(root, plan.action.path);
  return {
    ...plan,
    action: { ...plan.action, outside },
    run: () =>
      plan.run().then((result) => renamed(result, name, given.replace(/(?<=.)[\\/]+$/, "")), (error) => {
        if (error instanceof Error) error.message = error.message.replace(name, () => given);
        throw error;
      }),
  };
}

function withTemporary(path: string, folder: string): string {
  return path.replace(/^\$TMPDIR/, () => folder);
}

async function placeOf(
  given: string,
  root: string,
  shell: Shell,
  isEdit: boolean,
): Promise<{ path: string; isTemporary: boolean }> {
  const view = await shell.view();
  if (!view) return { path: given, isTemporary: false };
  const seen = resolve(withTemporary(given, view.temporaryAsSeen));
  const kept = view.hostPath(seen);
  const isTemporary = isWithin(view.temporary, locate(root, kept));
  // The user may mean a file in their own /tmp.
  if (isTemporary && !isEdit && !entryAt(kept) && entryAt(seen)) return { path: seen, isTemporary: false };
  return { path: kept, isTemporary };
}

/** Tools name a file from the workspace, but the model must be able to use the name again. */
function renamed(result: ToolResult, name: string, given: string): ToolResult {
  if (result.layout === "numbered") return result;
  const atStart = result.layout ? String.raw`(?<=^\[?)` : "";
  const names = new RegExp(atStart + RegExp.escape(name), result.layout ? "gm" : "");
  return { ...result, output: result.output.replace(names, () => given) };
}
