import ignore, { type Ignore } from "ignore";
import { entryAt } from "../base/files.ts";
import { join } from "../base/path.ts";
import { textIfAny } from "./text-file.ts";

interface Level {
  /** The length of the workspace path that its patterns are relative to. */
  base: number;
  patterns: Ignore;
}

const newPatterns = (): Ignore => ignore({ ignorecase: Deno.build.os !== "linux", allowRelativePaths: true });

/** What git ignores in one folder. Paths are from the workspace, and a folder's ends with a slash. */
export class Ignored {
  /** The innermost level comes first, as it has the last word. */
  private constructor(private root: string, private levels: Level[]) {}

  /** What applies to `folder` from above it. */
  static above(root: string, folder: string): Ignored {
    let ignored = new Ignored(root, []).#with("", ".git/info/exclude");
    for (let end = 0; end < folder.length; end = folder.indexOf("/", end) + 1) {
      ignored = ignored.inside(folder.slice(0, end));
    }
    return ignored;
  }

  /** These rules and those of the folder's own .gitignore. */
  inside(folder: string): Ignored {
    return this.#with(folder, ".gitignore");
  }

  /** Where an inner file has taken a folder back, the outer ones must not hide its content for lying in it. */
  entering(folder: string): Ignored {
    if (this.levels.length < 2) return this;
    const levels = this.levels.map(({ base, patterns }) => {
      const path = folder.slice(base);
      if (!patterns.ignores(path)) return { base, patterns };
      return { base, patterns: newPatterns().add(patterns).add(`!/${path.replace(/[*?[\\]/g, "\\$&")}`) };
    });
    return new Ignored(this.root, levels);
  }

  has(path: string): boolean {
    for (const { base, patterns } of this.levels) {
      const { ignored, unignored } = patterns.test(path.slice(base));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  #with(folder: string, name: string): Ignored {
    const path = join(this.root, folder, name);
    const text = entryAt(path)?.isFile && textIfAny(path, folder + name);
    if (!text) return this;
    return new Ignored(this.root, [
      { base: folder.length, patterns: newPatterns().add(text) },
      ...this.levels,
    ]);
  }
}
