// The secret files that git keeps, in its index and in earlier commits.
import { entryAt } from "../../base/files.ts";
import { join, posix } from "../../base/path.ts";
import type { Environment } from "../../settings/folders.ts";
import { Programs } from "../../shell/shell.ts";
import type { Repository } from "../../workspace/git.ts";
import { mayHoldSecrets } from "./values.ts";

const TIMEOUT_MS = 10_000;
const MAX_BLOBS = 2000;
const MAX_BLOB_BYTES = 2 ** 20;

/** Uses of git that print no file, and those that print none older than HEAD. */
const PRINTS_NO_FILE =
  /\bgit (?:(?:branch|init|ls-files|remote|rev-parse)\b|(?:add|status|commit)\b(?![^;&|\n]* --?[a-z]?[vp])|log(?: (?:--oneline|--stat|--graph|--all|-n ?\d+|-\d+))*\s*(?=$|[;&|\n]))/g;
const PRINTS_CURRENT_FILES =
  /\bgit diff(?: (?:--cached|--staged|--stat|--name-\w+|HEAD))*(?: -- |\s*(?=$|[;&|\n]))/g;

const RAW = ["--raw", "--no-abbrev", "--no-renames", "-z"];
const CURRENT = [["ls-files", "--stage", "-z"], ["diff-index", "--cached", ...RAW, "HEAD"]];
const EARLIER = ["log", "--all", "--reflog", "--root", "-c", "--format=", "--no-show-signature", ...RAW];

export class GitHistory {
  readonly #git: string | undefined;
  readonly #seen = new Set<string>();

  constructor(root: string, private environment: Environment) {
    this.#git = new Programs(root, environment).find(Deno.build.os === "windows" ? "git.exe" : "git");
  }

  /** The versions that `command` could print, and that have not been given before. */
  async newFiles(repository: Repository, command: string): Promise<{ name: string; text: string }[]> {
    const printing = command.replace(PRINTS_NO_FILE, "");
    if (!/\bgit\b/.test(printing)) return [];
    const state = (file: string): string =>
      `${repository.own} ${file} ${entryAt(join(repository.own, file))?.mtime?.getTime()}`;
    const queries = this.#isNew(state("index")) ? [...CURRENT] : [];
    // What is committed here in mid-run has been in the workspace. What is fetched has not.
    const goesBack = /\bgit\b/.test(printing.replace(PRINTS_CURRENT_FILES, ""));
    if (goesBack && this.#isNew(state("FETCH_HEAD"))) queries.push(EARLIER);

    const run = (args: string[], input?: string): Promise<string> => this.#run(repository, args, input);
    const listings = await Promise.all(queries.map((query) => run(query)));
    const names = new Map<string, string>();
    for (
      const [, fields = "", path = ""] of listings.join("").matchAll(/([ \d:][ \w:]{46,})[\t\0]([^\0]+)\0/g)
    ) {
      const name = posix.basename(path);
      for (const id of mayHoldSecrets(name) ? fields.match(/\w{40,64}/g) ?? [] : []) {
        if (names.size < MAX_BLOBS && this.#isNew(id)) names.set(id, name);
      }
    }
    if (names.size === 0) return [];

    const sizes = await run(["cat-file", "--batch-check"], [...names.keys()].join("\n"));
    const ids = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) =>
      Number(size) <= MAX_BLOB_BYTES
    );
    const blobs = await run(["cat-file", "--batch"], ids.map(([, id]) => id).join("\n"));
    const parts = blobs.split(/^(\w{40,64}) blob \d+\n/m);
    return parts.flatMap((id, i) => i % 2 ? [{ name: names.get(id) ?? "", text: parts[i + 1]! }] : []);
  }

  #isNew(key: string): boolean {
    return !this.#seen.has(key) && Boolean(this.#seen.add(key));
  }

  /**
   * Outside the sandbox, so the two ways in which these queries could start a program that the repository names
   * are shut: the file monitor, and fetching a missing object. Past the time limit it gives what it has.
   */
  async #run({ top, own }: Repository, args: string[], input = ""): Promise<string> {
    if (!this.#git) return "";
    await using child = new Deno.Command(this.#git, {
      args: ["--git-dir", own, "-c", "core.fsmonitor=", ...args],
      cwd: top,
      env: { ...this.environment, GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" },
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).spawn();
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    return await new Response(child.stdout).text();
  }
}
