import { yieldPeriodically } from "../base/time.ts";
import { locate } from "../workspace/paths.ts";
import { Page } from "./output.ts";
import { defineTool, type ToolResult } from "./tool.ts";

const MAX_ENTRIES = 500;

export const listFiles = defineTool({
  name: "list_files",
  action: { kind: "search", keys: ["path"] },
  description: "List the files under a folder, by default the whole project.",
  input: {
    path: { type: "string", optional: true, description: "A relative path" },
    glob: { type: "string", optional: true, maxLength: 1000, description: "Such as *.ts" },
  },
  parallel: true,
  plan({ path = ".", glob }, context) {
    const { root, mayRead, room } = context;
    const start = locate(root, path);
    return {
      action: { kind: "read", path: start },
      async run() {
        const { walk } = await import("../workspace/walk.ts");
        const folders = await Array.fromAsync(
          walk({ root, start, glob, mayRead, yieldTurn: yieldPeriodically(context) }),
        );
        return { ...listing(folders.flat().map(({ file }) => file), room), layout: "paths" };
      },
    };
  },
});

/** Every file if they fit. Else the tree as deep as fits, since its first few folders alone would mislead. */
function listing(files: string[], room: number): ToolResult {
  const page = new Page(room);
  const fits = (entries: string[]): boolean =>
    entries.length <= MAX_ENTRIES && entries.join("\n").length < page.left;
  let entries = files;
  if (!fits(files)) {
    let depth = 1;
    while (foldedAt(depth, files).length === 1 && files.length > 1) depth++;
    entries = foldedAt(depth, files);
    for (let deeper; fits(deeper = foldedAt(++depth, files));) entries = deeper;
  }
  entries.slice(0, MAX_ENTRIES).every((entry) => page.add(entry));
  return page.result(
    files.length === 0 && "No files.",
    entries !== files && `Not all of the ${files.length} files are shown. Narrow the path or the glob.`,
  );
}

/** The files down to a depth, and a count for each folder there. */
function foldedAt(depth: number, files: string[]): string[] {
  const groups = Map.groupBy(files, (file) => file.split("/", depth).join("/"));
  return [...groups].map(([name, inside]) =>
    inside.length === 1 ? inside[0]! : `[${name}/ has ${inside.length} files]`
  );
}
