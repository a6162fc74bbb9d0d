import { join } from "../record/path.ts";
import { Secrets } from "../record/secrets.ts";
import type { ConfigFiles } from "./config.ts";
import { configFolder, type Environment } from "./folders.ts";
import { readOptionalText } from "./read-text.ts";
import { environmentLayer, type Layer, Variables } from "./variables.ts";

const LARGEST_FILE_MIB = 1;

/** The settings as they are written, before trust has had its say. */
export interface Sources extends ConfigFiles {
  variables: Variables;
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
  const text = await readOptionalText(origin, LARGEST_FILE_MIB);
  if (text === undefined) return { kind, origin, values: {} };
  return { kind, origin, ...(await import("./env-file.ts")).parseEnvFile(text, origin) };
}

async function readConfigFile(file: string): Promise<ConfigFiles["user"]> {
  const text = await readOptionalText(file, LARGEST_FILE_MIB);
  if (text === undefined) return undefined;
  return { ...(await import("./config-file.ts")).parseConfig(text, file), file };
}

/** A secret is masked whether or not its setting is trusted. */
export function secretsOf({ variables, user, workspace }: Sources): Secrets {
  const servers = [user, workspace].flatMap((file) => Object.values(file?.mcp ?? {}));
  return new Secrets([
    ...variables.entries(),
    ...servers.flatMap(({ env, headers }) => Object.entries({ ...env, ...headers })),
  ]);
}
