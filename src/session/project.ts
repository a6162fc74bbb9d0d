import { isPermitted, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename } from "../base/path.ts";
import type { Secrets } from "../base/secrets.ts";
import { type Environment, homeFolder } from "../settings/folders.ts";
import { KeptApprovals } from "../settings/kept-approvals.ts";
import type { Settings, Sources } from "../settings/settings.ts";
import { readConfigFiles, readVariables, secretsOf } from "../settings/settings.ts";
import type { SettingValue } from "../settings/survey.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import { settingsWithout, stopsRun, trustRequestsOf, withoutUntrusted } from "../settings/trust-requests.ts";
import { TrustStore } from "../settings/trust-store.ts";
import { environmentLayer, Variables } from "../settings/variables.ts";
import { SecretSources } from "../tools/secrets/sources.ts";
import { findRepository, isTracked } from "../workspace/git.ts";
import { findRoot, resolvePath } from "../workspace/paths.ts";
import { formerSecretFiles } from "./checkpoints.ts";
import type { SessionListener } from "./events.ts";

export interface ProjectOptions {
  directory?: string;
  /** Trust the workspace's settings for this command. */
  trust?: boolean;
  /** The lead's model, which decides whose addresses and keys matter. */
  model?: string;
  /** Somebody is there to answer questions. Otherwise none is asked. */
  attended?: boolean;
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
  readonly keptApprovals: KeptApprovals;
  readonly #tracked = new Map<string, boolean>();
  #secretSources: Promise<SecretSources> | undefined;
  #variables: Promise<Variables> | undefined;
  #settings: Promise<Settings> | undefined;

  constructor(private options: ProjectOptions, readonly emit: SessionListener) {
    const { directory = "." } = options;
    const start = this.start = resolvePath(Deno.cwd(), directory);
    if (!entryAt(start)?.isDirectory) {
      requireReach(start, `-C ${directory}`);
      throw new UsageError(`-C ${directory}: there is no such folder.`);
    }
    const home = homeFolder(this.environment);
    this.home = home && resolvePath(start, home);
    this.root = findRoot(start, this.home);
    this.trust = new TrustStore(this.root, this.environment);
    this.keptApprovals = new KeptApprovals(this.root, this.environment);
  }

  /** All settings, for a command that runs a model. It may ask about those that need trust. */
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
      isTracked: this.#isTracked,
      newSecrets: await this.#newSecrets(),
      variables: await this.#variablesAsWritten().catch(
        or(new Variables([environmentLayer(this.environment)])),
      ),
      ...await readConfigFiles(this.root, this.environment).catch(or({})),
    };
    const untrusted = await this.untrusted(trustRequestsOf(sources, this.options.model));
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
    const sources = { isTracked: this.#isTracked, variables: await this.#variablesAsWritten() };
    const untrusted = await this.untrusted(trustRequestsOf(sources));
    this.#noteIgnored(untrusted.filter((request) => request.subject === subject));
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
    return secretsOf({ variables: await this.#variablesAsWritten(), newSecrets: await this.#newSecrets() });
  }

  secretSources(): Promise<SecretSources> {
    return this.#secretSources ??= SecretSources.open(this).then(async (sources) => {
      for (const { name, text } of await formerSecretFiles(this.root)) sources.learn(name, text);
      return sources;
    });
  }

  /** Every file as it is written. A mistake in one throws. */
  async sources(): Promise<Sources> {
    const variables = await this.#variablesAsWritten();
    if (variables.problems[0]) throw new UsageError(variables.problems[0]);
    const files = await readConfigFiles(this.root, this.environment);
    return { variables, ...files, isTracked: this.#isTracked, newSecrets: await this.#newSecrets() };
  }

  async untrusted(requests: TrustRequest[]): Promise<TrustRequest[]> {
    return this.options.trust ? [] : await this.trust.where(requests, (answer) => !answer);
  }

  /** The answer is remembered. */
  async askForTrust(requests: TrustRequest[]): Promise<boolean> {
    const trusted = await new Promise<boolean>((answer) => this.emit({ type: "trust", requests, answer }));
    await this.trust.remember(requests, trusted);
    return trusted;
  }

  readonly #isTracked = (file: string): boolean =>
    this.#tracked.getOrInsertComputed(file, () => {
      const repository = findRepository(this.root);
      return repository !== undefined && isTracked(repository, file);
    });

  async #newSecrets(): Promise<Sources["newSecrets"]> {
    return (await this.secretSources()).reader();
  }

  #variablesAsWritten(): Promise<Variables> {
    return this.#variables ??= readVariables(this.root, this.environment);
  }

  async #settingsForRun(): Promise<Settings> {
    const sources = await this.sources();
    const requests = trustRequestsOf(sources, this.options.model);
    const needed = (await this.untrusted(requests)).filter(({ inUse }) => inUse);
    const unasked = await this.trust.where(needed, (answer) => answer === undefined);
    if (unasked.length > 0 && this.options.attended) await this.askForTrust(unasked);

    const untrusted = await this.untrusted(requests);
    const requireTrust = async (lead: string | undefined): Promise<void> => {
      const own = trustRequestsOf(sources, lead).filter(stopsRun);
      // What was left out at the start stays out, even where it has been trusted since.
      const leftOut = own.filter(({ name }) => untrusted.some((request) => request.name === name));
      const stops = new Set([...leftOut, ...await this.untrusted(own)]);
      if (stops.size > 0) throw untrustedError([...stops]);
    };
    await requireTrust(this.options.model);
    this.#noteIgnored(untrusted);
    return { ...settingsWithout(untrusted, sources), requireTrust };
  }

  #noteIgnored(requests: TrustRequest[]): void {
    const names = requests.filter(({ inUse }) => inUse).map(({ name, file }) =>
      `${name} in ${basename(file)}`
    );
    if (names.length === 0) return;
    const text = `Ignored until you trust this workspace with \`ivralo trust\`: ${names.join(", ")}.`;
    this.emit({ type: "warning", text });
  }
}

function untrustedError(requests: TrustRequest[]): UsageError {
  const list = requests.map(({ name, file, effect }) => `${name} in ${basename(file)} ${effect}`).join("; ");
  return new UsageError(
    `This workspace is not trusted: ${list}.\nReview that with \`ivralo trust\`, or pass --trust for one run.`,
  );
}
