import { isAbsolute, join } from "node:path";

export type Environment = Record<string, string>;

export function homeFolder(environment: Environment): string | undefined {
  return environment.HOME || environment.USERPROFILE || undefined;
}

/** Where the user's own `.env` and `ivralo.json` are. */
export function configFolder(environment: Environment): string | undefined {
  const home = homeFolder(environment);
  const usual = Deno.build.os === "windows" ? environment.APPDATA : home && join(home, ".config");
  // A relative path would lead into the workspace, whose files would then pass for the user's.
  const base = [environment.XDG_CONFIG_HOME, usual].find((folder) => folder && isAbsolute(folder));
  return base && join(base, "ivralo");
}
