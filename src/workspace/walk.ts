import ignore, { type Ignore } from "ignore";
import { join } from "node:path";
import picomatch from "picomatch/posix.js";
import { workspacePath } from "./paths.ts";
import { entryAt } from "./root.ts";
import { readTextFile } from "./text-file.ts";

export interface WalkOptions {
  glob?: string;
  mayRead(path: string): boolean;
}

/** The files at or under `start` that git would not ignore, as workspace paths in order of name. */
export function* walk(root: string, start: string, { glob, mayRead }: WalkOptions): Iterable<string> {
  const matches = glob ? picomatch(glob, { dot: true, basename: !glob.includes("/") }) : () => true;
  const ignoreFile = join(root, ".gitignore");
  const ignored: Ignore = ignore().add(
    entryAt(ignoreFile) ? readTextFile(ignoreFile, ".gitignore").text : "",
  );

  function* visit(folder: string): Iterable<string> {
    for (const entry of [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1)) {
      const path = join(folder, entry.name);
      const name = workspacePath(root, path);
      if (entry.name === ".git" || !mayRead(path) || ignored.ignores(entry.isDirectory ? `${name}/` : name)) {
        continue;
      }
      if (entry.isDirectory) yield* visit(path);
      else if (entry.isFile && matches(name)) yield name;
    }
  }

  if (Deno.statSync(start).isFile) yield workspacePath(root, start);
  else yield* visit(start);
}
