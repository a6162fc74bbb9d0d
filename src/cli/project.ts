import { UsageError } from "../record/failure.ts";
import type { Secrets } from "../record/secrets.ts";
import { type Environment, homeFolder } from "../settings/folders.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";
import { resolvePath } from "../workspace/paths.ts";
import { entryAt, findRoot } from "../workspace/root.ts";

export interface ProjectFlags {
  directory?: string;
  /** Trust the workspace's settings for this command. */
  trust?: boolean;
}

/** The workspace that a command works in, and its settings. */
export class Project {
  readonly environment: Environment = Deno.env.toObject();
  readonly home: string | undefined;
  readonly root: string;
  #settings: Promise<Settings> | undefined;

  constructor({ directory = "." }: ProjectFlags) {
    const start = resolvePath(Deno.cwd(), directory);
    if (!entryAt(start)?.isDirectory) throw new UsageError(`-C ${directory}: there is no such folder.`);
    const home = homeFolder(this.environment);
    this.home = home && resolvePath(start, home);
    this.root = findRoot(start, this.home);
  }

  /** All settings, for a command that runs a model. */
  settings(): Promise<Settings> {
    return this.#settings ??= loadSettings(this.root, this.environment);
  }

  /** Where history is kept, if not in the workspace. Settings that only a run needs must not stand in its way. */
  async database(): Promise<{ url: string; project: string | undefined } | undefined> {
    const { variables } = await this.settings();
    const url = variables.find("IVRALO_DATABASE_URL")?.value;
    return url ? { url, project: variables.find("IVRALO_PROJECT")?.value } : undefined;
  }

  async secrets(): Promise<Secrets> {
    return (await this.settings()).secrets;
  }
}
