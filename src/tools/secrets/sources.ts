// Finds a workspace's secrets, and keeps up as its files change. No file is read until something is masked.
import type ignore from "ignore";
import { attempt } from "../../base/errors.ts";
import { entryAt, settledTime } from "../../base/files.ts";
import { basename, join, resolve } from "../../base/path.ts";
import type { Variable } from "../../base/secrets.ts";
import { untilAborted } from "../../base/time.ts";
import type { Environment } from "../../settings/folders.ts";
import { findRepository, type Repository } from "../../workspace/git.ts";
import type { GitHistory } from "./git-history.ts";
import { mayHoldSecrets, secretsInFile, secretsInGitConfig } from "./values.ts";

const MAX_FILE_BYTES = 2 ** 20;
const MAX_FOLDERS = 20_000;
/** An ignored folder may be `secrets/`, which is small, or the output of a build. */
const MAX_IGNORED_FOLDERS = 300;
const MAX_NAMED_FILES = 200;

const NEVER_ENTERED = /^(\.git|\.ivralo|node_modules|\.?venv|site-packages|__pycache__)$/;
const IN_HOME = [
  ".npmrc",
  ".netrc",
  ".pypirc",
  ".pgpass",
  ".git-credentials",
  ".gitconfig",
  ".aws/credentials",
];

interface Workspace {
  root: string;
  home: string | undefined;
  environment: Environment;
}

type Ignores = (folder: string) => boolean;

/** A folder as it was last listed. */
interface Listing {
  time: number | undefined;
  files: string[];
  repository: Repository | undefined;
  subfolders: Folder[];
}

interface Folder {
  /** From the workspace, with a slash at its end. */
  name: string;
  /** The rules of the .gitignore files above it. Absent where they ignore this folder. */
  ignores: Ignores | undefined;
  listing?: Listing;
}

export class SecretSources {
  /** It only grows: a secret that has left its file is still one. */
  readonly #found: Variable[] = [];
  readonly #fileTimes = new Map<string, number | undefined>();
  #top: Folder | undefined;
  #repositories: Repository[] = [];
  #inHome: string[] | undefined;
  #history: GitHistory | undefined;
  #learning = Promise.resolve();
  #isFresh = false;

  private constructor(private workspace: Workspace, private newPatterns?: typeof ignore) {}

  /** Loading what reads .gitignore takes longer than walking all of a small workspace. */
  static async open(workspace: Workspace): Promise<SecretSources> {
    const sources = new SecretSources(workspace);
    const isSmall = sources.#walk(MAX_IGNORED_FOLDERS).length < MAX_IGNORED_FOLDERS;
    return isSmall ? sources : new SecretSources(workspace, (await import("ignore")).default);
  }

  /** A function that gives the secrets found since its last call. */
  reader(): () => Variable[] {
    let given = 0;
    return () => {
      this.#refresh();
      const found = this.#found.slice(given);
      given += found.length;
      return found;
    };
  }

  /** A secret file as it once was. */
  learn(name: string, text: string): void {
    this.#add(secretsInFile(name, text));
  }

  /** A private key may be in a file of any name, of which a call shows only a part. */
  lookInto(paths: string[]): void {
    const { root } = this.workspace;
    for (const path of [...new Set(paths)].slice(0, MAX_NAMED_FILES).map((each) => resolve(root, each))) {
      this.#read(path);
    }
  }

  /** The files that a search names before its matches. */
  lookIntoMatches(output: string): void {
    this.lookInto(output.match(/^[^\s:]{1,1024}(?=:)/gm) ?? []);
  }

  /** A command may print the files that it names, and what git keeps of earlier ones. */
  async beforeCommand(command: string, signal: AbortSignal): Promise<void> {
    this.lookInto(command.match(/[^\s"'<>|;&()=]+/g) ?? []);
    if (!/\bgit\b/.test(command)) return;
    // In turn, so that no member's command runs while another's is still learning what both would print.
    this.#learning = this.#learning.catch(() => {}).then(() => this.#readHistory(command));
    await untilAborted(this.#learning, signal);
    signal.throwIfAborted();
  }

  async #readHistory(command: string): Promise<void> {
    const { GitHistory } = await import("./git-history.ts");
    this.#history ??= new GitHistory(this.workspace.root, this.workspace.environment);
    this.#refresh();
    for (const repository of this.#repositories) {
      for (const { name, text } of await this.#history.newFiles(repository, command)) this.learn(name, text);
    }
  }

  /** Once for all that is masked in one go. */
  #refresh(): void {
    if (this.#isFresh) return;
    this.#isFresh = true;
    queueMicrotask(() => this.#isFresh = false);

    const listings = this.#walk(MAX_FOLDERS);
    this.#repositories = listings.flatMap(({ repository }) => repository ?? []);
    const { home } = this.workspace;
    this.#inHome ??= home ? IN_HOME.map((name) => join(home, name)).filter(entryAt) : [];
    for (const path of [...listings.flatMap(({ files }) => files), ...this.#inHome]) this.#read(path);
    for (const { common } of this.#repositories) this.#read(join(common, "config"), secretsInGitConfig);
  }

  /** Level by level, so that the limit costs the deepest folders. Only those that have changed are listed. */
  #walk(limit: number): Listing[] {
    const folders = [this.#top ??= { name: "", ignores: () => false }];
    let ignored = 0;
    return folders.values().take(limit).map((folder) => {
      const time = settledTime(attempt(() => Deno.statSync(`${this.workspace.root}/${folder.name}`)));
      if (time === undefined || time !== folder.listing?.time) folder.listing = this.#list(folder, time);
      for (const subfolder of folder.listing!.subfolders) {
        if (subfolder.ignores || ignored++ < MAX_IGNORED_FOLDERS) folders.push(subfolder);
      }
      return folder.listing!;
    }).toArray();
  }

  #list({ name: folder, ignores: outer, listing: last }: Folder, time: number | undefined): Listing {
    const path = join(this.workspace.root, folder);
    const entries = attempt(() => [...Deno.readDirSync(path)]) ?? [];
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    const ignores = outer && has(".gitignore") ? this.#withIgnoreFile(outer, folder) : outer;
    const known = new Map(last?.subfolders.map(({ name, listing }) => [name, listing]));
    const subfolders = entries.filter(({ name, isDirectory }) => isDirectory && !NEVER_ENTERED.test(name))
      .map((entry): Folder => {
        const name = `${folder}${entry.name}/`;
        return { name, ignores: ignores?.(name) ? undefined : ignores, listing: known.get(name) };
      });
    const files = entries.filter(({ name, isDirectory }) => !isDirectory && mayHoldSecrets(name));
    return {
      time,
      files: files.map(({ name }) => join(path, name)),
      repository: has(".git") || folder === "" ? findRepository(resolve(path)) : undefined,
      subfolders,
    };
  }

  #withIgnoreFile(outer: Ignores, folder: string): Ignores {
    if (!this.newPatterns) return outer;
    const text = smallText(join(this.workspace.root, folder, ".gitignore"));
    const patterns = this.newPatterns({ allowRelativePaths: true }).add(text);
    return (name) => {
      const { ignored, unignored } = patterns.test(name.slice(folder.length));
      return ignored || !unignored && outer(name);
    };
  }

  #read(path: string, secretsIn = (text: string): Variable[] => secretsInFile(basename(path), text)): void {
    const entry = attempt(() => Deno.statSync(path));
    if (!entry) return;
    const time = settledTime(entry);
    if (time !== undefined && time === this.#fileTimes.get(path)) return;
    this.#fileTimes.set(path, time);
    this.#add(secretsIn(smallText(path, entry)));
  }

  #add(secrets: Variable[]): void {
    for (const secret of secrets) this.#found.push(secret);
  }
}

/** Opening a pipe would wait for ever. Without its NULs, a key in UTF-16 reads as it does in UTF-8. */
function smallText(path: string, entry = attempt(() => Deno.statSync(path))): string {
  if (!entry?.isFile || entry.size > MAX_FILE_BYTES) return "";
  return attempt(() => Deno.readTextFileSync(path))?.replaceAll("\0", "") ?? "";
}
