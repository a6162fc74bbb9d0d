import { join } from "node:path";
import { Secrets } from "../record/secrets.ts";
import { type Config, mergeConfigs, readConfigFile } from "./config.ts";
import { configFolder, type Environment } from "./folders.ts";
import { readEnvFile, Variables } from "./variables.ts";

/** The environment and the settings files as one value. Each area reads its own variables from it. */
export interface Settings {
  variables: Variables;
  config: Config;
  secrets: Secrets;
}

export async function loadSettings(root: string, environment: Environment): Promise<Settings> {
  const userFolder = configFolder(environment);
  const variables = new Variables([
    { kind: "environment", origin: "the environment", values: environment },
    await readEnvFile("workspace", join(root, ".env")),
    ...userFolder ? [await readEnvFile("user", join(userFolder, ".env"))] : [],
  ]);
  const config = mergeConfigs([
    ...userFolder ? [await readConfigFile(join(userFolder, "ivralo.json"))] : [],
    await readConfigFile(join(root, "ivralo.json")),
  ]);
  return { variables, config, secrets: new Secrets(variables.entries()) };
}
