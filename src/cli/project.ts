import { isPermitted, UsageError } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { type Environment, homeFolder } from "../settings/folders.ts";
import {
  readConfigFiles,
  readVariables,
  secretsOf,
  type Settings,
  type Sources,
} from "../settings/settings.ts";
import type { SettingValue } from "../settings/survey.ts";
import {
  settingsWithout,
  stopsRun,
  type TrustRequest,
  trustRequestsOf,
  withoutUntrusted,
} from "../settings/trust-requests.ts";
import { TrustStore } from "../settings/trust-store.ts";
import { environmentLayer, Variables } from "../settings/variables.ts";
import { entryAt, findRoot, resolvePath } from "../workspace/paths.ts";
import { isAttended } from "./confirm.ts";

export interface ProjectFlags {
  directory?: string;
  /** Trust the workspace's settings for this command. */
  trust?: boolean;
  /** The lead's model, which decides whose addresses and keys matter. */
  model?: string;
}

export interface Survey {
  settings: Settings;
  /** Every value that ivralo reads and that is set, with its source. */
  values: SettingValue[];
  /** What a run would miss for want of trust. `stopsRun` says whether it could go on without one. */
  untrusted: TrustRequest[];
  problems: string[];
}

/** To the sandboxed build, what lies outside its folder looks the same as what is missing. */
export function requireReach(path: string, shown: string): void {
  if (isPermitted({ name: "read", path })) return;
  throw new UsageError(`${shown}: this build of ivralo may touch only what is under the current folder.`);
}

/** The workspace that a command works in, and its settings. */
export class Project {
  readonly environment: Environment = Deno.env.toObject();
  readonly home: string | undefined;
  readonly root: string;
  /** Where the user stands: the root, or a folder beneath it. */
  readonly start: string;
  readonly trust: TrustStore;
  #variables: Promise<Variables> | undefined;
  #settings: Promise<Settings> | undefined;

  constructor(private flags: ProjectFlags) {
    const { directory = "." } = flags;
    const start = this.start = resolvePath(Deno.cwd(), directory);
    if (!entryAt(start)?.isDirectory) {
      requireReach(start, `-C ${directory}`);
      throw new UsageError(`-C ${directory}: there is no such folder.`);
    }
    const home = homeFolder(this.environment);
    this.home = home && resolvePath(start, home);
    this.root = findRoot(start, this.home);
    this.trust = new TrustStore(this.root, this.environment);
  }

  /** All settings, for a command that runs a model. In a terminal it asks about those that need trust. */
  settings(): Promise<Settings> {
    return this.#settings ??= this.#settingsForRun();
  }

  /**
   * The settings for `doctor`. It never asks, prints or stops: what is not trusted is left out
   * of `settings` and marked in `values`, and where a file cannot be read, `problems` says why.
   */
  async survey(): Promise<Survey> {
    const problems: string[] = [];
    const or = <T>(fallback: T) => (error: unknown): T => {
      if (!(error instanceof UsageError)) throw error;
      problems.push(error.message);
      return fallback;
    };
    const sources = {
      variables: await this.#variablesAsWritten().catch(
        or(new Variables([environmentLayer(this.environment)])),
      ),
      ...await readConfigFiles(this.root, this.environment).catch(or({})),
    };
    const untrusted = await this.untrusted(trustRequestsOf(sources, this.flags.model));
    return {
      settings: { ...settingsWithout(untrusted, sources), requireTrust: () => Promise.resolve() },
      values: (await import("../settings/survey.ts")).settingValues(sources, untrusted),
      untrusted: untrusted.filter(({ inUse }) => inUse),
      problems: [...sources.variables.problems, ...problems],
    };
  }

  /**
   * The trusted variables, for a command that runs no model: it never asks, and reads no `ivralo.json`.
   * One line names the values about `subject` that were ignored.
   */
  async variables(subject: TrustRequest["subject"]): Promise<Variables> {
    const sources = { variables: await this.#variablesAsWritten() };
    const untrusted = await this.untrusted(trustRequestsOf(sources));
    await this.#noteIgnored(untrusted.filter((request) => request.subject === subject));
    return withoutUntrusted(sources, untrusted).variables;
  }

  /** Where history is kept, if not in the workspace. */
  async database(): Promise<{ url: string; project: string | undefined } | undefined> {
    const variables = await this.variables("database");
    const url = variables.find("IVRALO_DATABASE_URL")?.value;
    return url ? { url, project: variables.find("IVRALO_PROJECT")?.value } : undefined;
  }

  /** What a command that runs no model masks. */
  async secrets(): Promise<Secrets> {
    return secretsOf({ variables: await this.#variablesAsWritten() });
  }

  /** Every file as it is written. A mistake in one throws. */
  async sources(): Promise<Sources> {
    const variables = await this.#variablesAsWritten();
    if (variables.problems[0]) throw new UsageError(variables.problems[0]);
    return { variables, ...await readConfigFiles(this.root, this.environment) };
  }

  async untrusted(requests: TrustRequest[]): Promise<TrustRequest[]> {
    return this.flags.trust ? [] : await this.trust.where(requests, (answer) => !answer);
  }

  #variablesAsWritten(): Promise<Variables> {
    return this.#variables ??= readVariables(this.root, this.environment);
  }

  async #settingsForRun(): Promise<Settings> {
    const sources = await this.sources();
    const requests = trustRequestsOf(sources, this.flags.model);
    const needed = (await this.untrusted(requests)).filter(({ inUse }) => inUse);
    const unasked = await this.trust.where(needed, (answer) => answer === undefined);
    if (unasked.length > 0 && isAttended()) {
      await (await import("./trust.ts")).askForTrust(unasked, this.trust);
    }

    const untrusted = await this.untrusted(requests);
    const requireTrust = async (lead: string | undefined): Promise<void> => {
      const own = trustRequestsOf(sources, lead).filter(stopsRun);
      // What was left out at the start stays out, even where it has been trusted since.
      const leftOut = own.filter(({ name }) => untrusted.some((request) => request.name === name));
      const stops = new Set([...leftOut, ...await this.untrusted(own)]);
      if (stops.size > 0) throw (await import("./trust.ts")).untrustedError([...stops]);
    };
    await requireTrust(this.flags.model);
    await this.#noteIgnored(untrusted);
    return { ...settingsWithout(untrusted, sources), requireTrust };
  }

  async #noteIgnored(requests: TrustRequest[]): Promise<void> {
    const missed = requests.filter(({ inUse }) => inUse);
    if (missed.length > 0) (await import("./trust.ts")).noteIgnored(missed);
  }
}
