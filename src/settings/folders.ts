import { isAbsolute, join } from "../base/path.ts";

export type Environment = Record<string, string>;

/** Where in the home folder other programs keep keys and logins. No tool or sandboxed command sees these. */
export const CREDENTIALS = `
  .ssh .gnupg .password-store .1password .pki .local/share/keyrings Library/Keychains .aws .azure .oci
  .kube .docker .vault-token .terraform.d/credentials.tfrc.json .config/gcloud .config/gh .config/glab-cli
  .config/op .config/rclone .config/sops .netrc .git-credentials .config/git/credentials .pgpass .my.cnf
  .npmrc .pypirc .cargo/credentials.toml .gem/credentials .cache/huggingface/token .codex/auth.json
  .claude/.credentials.json .local/share/opencode/auth.json .pi/agent/auth.json .mozilla
  .config/google-chrome .config/chromium .Xauthority
`.trim().split(/\s+/);

export function homeFolder(environment: Environment): string | undefined {
  return environment.HOME || environment.USERPROFILE || undefined;
}

/** Where the user's own `.env` and `ivralo.json` are. */
export function configFolder(environment: Environment): string | undefined {
  const home = homeFolder(environment);
  const usual = Deno.build.os === "windows" ? environment.APPDATA : home && join(home, ".config");
  return ownFolderIn(environment.XDG_CONFIG_HOME, usual);
}

export function cacheFolder(environment: Environment): string | undefined {
  const home = homeFolder(environment);
  return ownFolderIn(environment.XDG_CACHE_HOME, home && join(home, ".cache"));
}

/** A relative path would lead into the workspace, whose files would then pass for the user's. */
function ownFolderIn(...choices: (string | undefined)[]): string | undefined {
  const base = choices.find((folder) => folder && isAbsolute(folder));
  return base && join(base, "ivralo");
}
