import { attempt } from "../../base/errors.ts";
import type { CommandAction, Rules } from "../action.ts";
import { type Arg, type Folder, plain } from "./words.ts";

const MAX_PATH_LENGTH = 4096;
const MAX_LOOKS = 100_000;

/** The disk as one command's judgement sees it, through what the policy was handed, and only so much of it. */
export class Disk {
  readonly #listed = new Map<string, Deno.DirEntry[] | undefined>();
  #looks = 0;

  constructor(private action: CommandAction, readonly rules: Rules) {}

  /** Once this is so, answers are incomplete, and nothing is known to be safe. */
  get isSpent(): boolean {
    return this.#looks > MAX_LOOKS;
  }

  /** Where the system takes `path` from `folder`: `link/..` is beside the link's target, not beside the link. */
  locate(folder: Folder, path: string): string | undefined {
    let place = path.startsWith("/") ? "/" : folder;
    if (place === undefined || path.length > MAX_PATH_LENGTH) return undefined;
    try {
      for (const stretch of path.split(/(?<=^|\/)(?=\.\.(?:\/|$))/)) {
        if (place !== this.rules.root && stretch.startsWith("..")) place = this.action.resolve(place);
        this.#looks += stretch.split("/").length;
        place = this.isSpent ? `${place}/${stretch}` : this.action.resolve(`${place}/${stretch}`);
      }
    } catch {
      return undefined;
    }
    return place;
  }

  /** Undefined where `path` is no folder. */
  entries(path: string | undefined): Deno.DirEntry[] | undefined {
    if (path === undefined || this.isSpent) return undefined;
    const list = (): Deno.DirEntry[] => Iterator.from(this.rules.list(path)).take(MAX_LOOKS + 1).toArray();
    const entries = this.#listed.getOrInsertComputed(path, () => attempt(list));
    this.#looks += entries?.length ?? 0;
    return entries;
  }

  /** Whether `folder` has an entry of this name, in any letter case. */
  has(folder: string, name: string): boolean {
    const wanted = name.toLowerCase();
    return this.entries(folder)?.some((entry) => entry.name.toLowerCase() === wanted) ?? false;
  }

  /** Arguments with each glob replaced by what it matches. One that matches nothing stays as it is. */
  withMatches(folder: Folder, args: Arg[]): Arg[] {
    return args.flatMap((arg): Arg[] => {
      if (arg.kind !== "glob") return [arg];
      const matches = this.#matches(folder, arg.text);
      return matches.length > 0 ? matches.map((text) => ({ text, kind: "match" })) : [plain(arg.text)];
    });
  }

  /** The paths that a glob of `*` and `?` stands for, spelled as the shell would pass them on. */
  #matches(folder: Folder, glob: string): string[] {
    let paths = [""];
    for (const piece of glob.split(/(?<=\/)/)) {
      const name = piece.replace(/\/$/, "");
      if (!/[*?]/.test(name)) {
        paths = paths.map((path) => path + piece);
        continue;
      }
      const pattern = wildcard(name);
      paths = paths.flatMap((path) => {
        const entries = this.entries(this.locate(folder, path));
        // Older shells let `.*` match these two as well.
        return (entries ? [".", "..", ...entries.map((entry) => entry.name)] : [])
          .filter((each) => pattern.test(each) && (name.startsWith(".") || !each.startsWith(".")))
          .map((each) => path + each + piece.slice(name.length));
      });
    }
    return paths;
  }
}

/** Each `*` but the last commits to its first match, so no pattern makes this slow. */
export function wildcard(glob: string): RegExp {
  const [first, ...rest] = glob.split(/\*+/).map((piece) => piece.split("?").map(RegExp.escape).join("."));
  const last = rest.pop();
  const middle = rest.map((piece, i) => `(?=(.*?${piece}))\\${i + 1}(?:)`).join("");
  return new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, "su");
}
