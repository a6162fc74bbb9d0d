import { failureOf, UsageError } from "../base/errors.ts";
import { join } from "../base/path.ts";
import { Secrets, type Variable } from "../base/secrets.ts";
import type { ConfigFile, McpServerConfig, MemberConfig } from "./config-file.ts";
import { configFolder, type Environment } from "./folders.ts";
import { environmentLayer, type Layer, Variables } from "./variables.ts";

/** The environment and the settings files as one value. Each area reads its own variables from it. */
export interface Settings {
  variables: Variables;
  config: Config;
  secrets: Secrets;
  /** Throws where a run led by this model would need a setting that the user has not trusted. */
  requireTrust(lead: string): Promise<void>;
}

/** A value with the file that it came from. */
export type From<T> = T & { file: string };

/** The user's and the workspace's `ivralo.json` as one. */
export interface Config {
  team: Record<string, From<MemberConfig>>;
  policy: { allow: string[]; refuse: string[]; hosts: string[]; writable: string[] };
  verify: string | undefined;
  mcp: Record<string, From<McpServerConfig>>;
  prices: NonNullable<ConfigFile["prices"]>;
}

export interface ConfigFiles {
  user?: From<ConfigFile>;
  workspace?: From<ConfigFile>;
}

/** The workspace's file wins, except that the policy's lists add up. */
export function mergeConfigs({ user, workspace }: ConfigFiles): Config {
  const files = [user, workspace].filter((file) => file !== undefined);
  const list = (key: keyof Config["policy"]): string[] => files.flatMap(({ policy }) => policy?.[key] ?? []);
  const named = <T>(pick: (file: ConfigFile) => Record<string, T> | undefined): Record<string, From<T>> =>
    Object.fromEntries(
      files.flatMap((each) =>
        Object.entries(pick(each) ?? {}).map(([name, value]) => [name, { ...value, file: each.file }])
      ),
    );
  return {
    team: named((file) => file.team),
    policy: {
      allow: list("allow"),
      refuse: list("refuse"),
      hosts: list("hosts"),
      writable: list("writable"),
    },
    verify: files.findLast((file) => file.verify)?.verify,
    mcp: named((file) => file.mcp),
    prices: named((file) => file.prices),
  };
}

const MAX_FILE_MIB = 1;

/** The settings as they are written, before trust has had its say. */
export interface Sources extends ConfigFiles {
  variables: Variables;
  /** Whether a settings file is one that a clone brings along. */
  isTracked?(file: string): boolean;
  /** The secrets that have turned up in other files since the last call. */
  newSecrets?(): Iterable<Variable>;
}

export async function readVariables(root: string, environment: Environment): Promise<Variables> {
  const userFolder = configFolder(environment);
  return new Variables([
    environmentLayer(environment),
    ...root === userFolder ? [] : [await readEnvFile("workspace", join(root, ".env"))],
    ...userFolder ? [await readEnvFile("user", join(userFolder, ".env"))] : [],
  ]);
}

export async function readConfigFiles(root: string, environment: Environment): Promise<ConfigFiles> {
  const userFolder = configFolder(environment);
  return {
    user: userFolder ? await readConfigFile(join(userFolder, "ivralo.json")) : undefined,
    workspace: root === userFolder ? undefined : await readConfigFile(join(root, "ivralo.json")),
  };
}

async function readEnvFile(kind: Layer["kind"], origin: string): Promise<Layer> {
  const text = await readOptionalText(origin, MAX_FILE_MIB);
  if (text === undefined) return { kind, origin, values: {} };
  return { kind, origin, ...(await import("./env-file.ts")).parseEnvFile(text, origin) };
}

async function readConfigFile(file: string): Promise<ConfigFiles["user"]> {
  const text = await readOptionalText(file, MAX_FILE_MIB);
  if (text === undefined) return undefined;
  return { ...(await import("./config-file.ts")).parseConfig(text, file), file };
}

/** A secret is masked whether or not its setting is trusted. */
export function secretsOf({ variables, user, workspace, newSecrets }: Sources): Secrets {
  const servers = [user, workspace].flatMap((file) => Object.values(file?.mcp ?? {}));
  return new Secrets([
    ...variables.entries(),
    ...servers.flatMap(({ env, headers }) => Object.entries({ ...env, ...headers })),
  ], newSecrets);
}

/** The text of a file that need not be there. */
export async function readOptionalText(path: string, maxMib = Infinity): Promise<string | undefined> {
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    // A Python virtual environment is often a folder named `.env`.
    const { isFile, size } = Deno.statSync(path);
    if (!isFile) return undefined;
    if (size > maxMib * 2 ** 20) throw new Error(`it is larger than ${maxMib} MiB.`);
    bytes = Deno.readFileSync(path);
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code === "NOT_FOUND" || error instanceof Deno.errors.NotCapable) return undefined;
    throw new UsageError(`Cannot read ${path}: ${message}`);
  }
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(bytes);
}
