import { join } from "node:path";
import { Secrets } from "../record/secrets.ts";
import { type ConfigFiles, readConfigFile } from "./config.ts";
import { configFolder, type Environment } from "./folders.ts";
import { environmentLayer, readEnvFile, Variables } from "./variables.ts";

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

/** A secret is masked whether or not its setting is trusted. */
export function secretsOf({ variables, user, workspace }: Sources): Secrets {
  const servers = [user, workspace].flatMap((file) => Object.values(file?.mcp ?? {}));
  return new Secrets([
    ...variables.entries(),
    ...servers.flatMap(({ env, headers }) => Object.entries({ ...env, ...headers })),
  ]);
}
