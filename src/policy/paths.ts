import type { Decision } from "../record/tool-step.ts";
import { allow, ask, refuse, type Rules } from "./action.ts";

const ENV_FILE = /^\.env([._-].*)?$|\.env$|^\.envrc$/;
const SAMPLE_FILE = /(^|[._-])(example|sample|template|dist|defaults|schema)([._-]|$)|\.([cm]?[jt]s|md)$/;
const KEY_FILE =
  /^id_(rsa|dsa|ecdsa|ed25519)[^.]*$|\.(pem|key|p12|pfx|ppk|jks|keystore)$|^([._]netrc|\.pgpass|\.pypirc|\.git-credentials)$/;
const CREDENTIALS_IN_HOME = /^(\.(ssh|aws|gnupg|azure|kube|docker|npmrc)|\.config\/(gh|gcloud))(\/|$)/;

/** A name as the most forgiving file system reads it: `.GIT`, `.git.` and `.git::$DATA` may all be `.git`. */
function plainName(name: string): string {
  const folded = name.toUpperCase().toLowerCase().replace(
    /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g,
    "",
  );
  return folded.replace(/:.*/s, "").replace(/(?<![. ])[. ]+$/, "");
}

/** The names that lead from `folder` down to `path`, or undefined where it lies elsewhere. */
export function namesBelow(folder: string | undefined, path: string, rules: Rules): string[] | undefined {
  if (folder === undefined) return undefined;
  const split = (text: string): string[] =>
    (rules.platform === "windows" ? text.toLowerCase().split(/[\\/]/) : text.split("/")).filter(Boolean);
  const [outer, names] = [split(folder), split(path)];
  return outer.every((name, i) => name === names[i]) ? names.slice(outer.length).map(plainName) : undefined;
}

export function isSecretFileName(name: string): boolean {
  const plain = plainName(name);
  return KEY_FILE.test(plain) || ENV_FILE.test(plain) && !SAMPLE_FILE.test(plain);
}

export function isSecretFile(path: string, rules: Rules): boolean {
  return isSecretFileName(path.split(/[\\/]/).at(-1) ?? "") ||
    CREDENTIALS_IN_HOME.test(namesBelow(rules.home, path, rules)?.join("/") ?? "") ||
    namesBelow(rules.settingsFolder, path, rules) !== undefined;
}

export function isDiskRoot(path: string): boolean {
  return /^(\/|[a-z]:[\\/]?|\\\\[^\\]+\\[^\\]+\\?|\/(Volumes\/[^/]+|mnt\/[a-z]))$/i.test(path);
}

/** A read that would be allowed asks where the workspace is a home folder, holds one, or is a whole disk. */
export function unlessBroad(decision: Decision, rules: Rules): Decision {
  const { root, home, yes } = rules;
  const isBroad = isDiskRoot(root) || home !== undefined && namesBelow(root, home, rules) !== undefined;
  return isBroad && !yes
    ? ask("broad-workspace", "the workspace is a home folder or a whole disk")
    : decision;
}

export function decideRead(path: string, rules: Rules): Decision {
  const names = namesBelow(rules.root, path, rules);
  if (!names) return refuse("outside-workspace", "this path is outside the workspace");
  if (names.includes(".ivralo")) return refuse("protected-file", "ivralo's own history is not for tools");
  if (isSecretFile(path, rules)) return refuse("secret-file", "this file may hold secrets");
  return unlessBroad(allow("read-workspace", "it only reads the workspace"), rules);
}

export function decideWrite(path: string, rules: Rules): Decision {
  const names = namesBelow(rules.root, path, rules);
  if (!names) return refuse("outside-workspace", "this path is outside the workspace");
  if (/(^|\/)(\.git|\.ivralo)(\/|$)|(^|\/)(\.env|ivralo\.json)$/.test(names.join("/"))) {
    return refuse("protected-file", "tools may not change .git, .ivralo, .env or ivralo.json");
  }
  // An edit's diff would show the lines around it.
  if (isSecretFile(path, rules)) return refuse("secret-file", "this file may hold secrets");
  if (rules.readOnly) return refuse("read-only", "this run is --read-only");
  return rules.yes ? allow("yes", "--yes allows edits") : ask("edit", "this changes a file");
}
