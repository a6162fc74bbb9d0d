import type { Decision } from "../record/schema.ts";
import { CREDENTIALS } from "../settings/folders.ts";
import { type Action, allow, ask, refuse, type Rules } from "./action.ts";

const ENV_FILE = /^\.env([._-].*)?$|\.env$|^\.envrc$/;
const SAMPLE_FILE = /(^|[._-])(example|sample|template|dist|defaults|schema)([._-]|$)|\.([cm]?[jt]s|md)$/;
const KEY_FILE =
  /^id_(rsa|dsa|ecdsa|ed25519)[^.]*$|\.(pem|key|p12|pfx|ppk|jks|keystore)$|^([._]netrc|\.pgpass|\.pypirc|\.git-credentials)$/;
const CREDENTIALS_IN_HOME = new RegExp(`^(${CREDENTIALS.map(RegExp.escape).join("|")})(/|$)`, "i");
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const HISTORY = /(^|\/)(\.ivralo|\.git\/ivralo)(\/|$)/;

/** Names as the most forgiving file system reads them: `.GIT`, `.git.` and `.git::$DATA` may all be `.git`. */
function plainNames(path: string): string {
  return path.toUpperCase().toLowerCase().replace(INVISIBLE, "").replace(/:[^/]*/g, "")
    .replace(/(?<![. ])[. ]+(?=\/|$)/g, "");
}

/** With one forward slash after each name. */
function comparable(path: string, { platform }: Rules): string {
  const spelled = platform === "windows" ? path.toLowerCase().replaceAll("\\", "/") : path;
  return `${spelled}/`.replace(/\/\/+/g, "/");
}

/** Whether `path` is `folder` or lies in it. */
export function holds(folder: string | undefined, path: string | undefined, rules: Rules): boolean {
  return folder !== undefined && path !== undefined &&
    comparable(path, rules).startsWith(comparable(folder, rules));
}

/** The plain names that lead from `folder` down to `path`, or undefined where it lies elsewhere. */
export function pathBelow(folder: string | undefined, path: string, rules: Rules): string | undefined {
  if (folder === undefined) return undefined;
  const [outer, whole] = [comparable(folder, rules), comparable(path, rules)];
  return whole.startsWith(outer) ? plainNames(whole.slice(outer.length, -1)) : undefined;
}

/** Whether a path lies where ivralo keeps its own files: this workspace's, or those of one inside it. */
export function isInHistory(path: string, rules: Rules): boolean {
  return HISTORY.test(pathBelow(rules.root, path, rules) ?? "") ||
    holds(rules.privateFolder?.toLowerCase(), path.toLowerCase(), rules);
}

export function isSampleName(name: string): boolean {
  return SAMPLE_FILE.test(name);
}

export function isEnvFileName(name: string): boolean {
  return ENV_FILE.test(name) && !isSampleName(name);
}

export function isSecretFileName(name: string): boolean {
  const plain = plainNames(name);
  return KEY_FILE.test(plain) || isEnvFileName(plain);
}

export function isSecretFile(path: string, rules: Rules): boolean {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  return isSecretFileName(name) || CREDENTIALS_IN_HOME.test(pathBelow(rules.home, path, rules) ?? "") ||
    holds(rules.settingsFolder, path, rules);
}

function isDiskRoot(path: string): boolean {
  return /^(\/|[a-z]:[\\/]?|\\\\[^\\]+\\[^\\]+\\?|\/(Volumes\/[^/]+|mnt\/[a-z]))$/i.test(path);
}

/** A read that would be allowed asks where the workspace is a home folder, holds one, or is a whole disk. */
export function unlessBroad(decision: Decision, rules: Rules): Decision {
  const { root, home, yes } = rules;
  return (isDiskRoot(root) || holds(root, home, rules)) && !yes
    ? ask("broad-workspace", "the workspace is a home folder or a whole disk")
    : decision;
}

const OUTSIDE = refuse("outside-workspace", "this path is outside the workspace");
const PROTECTED = refuse("protected-file", "ivralo's own history is not for tools");
const SECRET = refuse("secret-file", "this file may hold secrets");

/** A search asks this of every file that it meets. */
export function refusalToRead(path: string, rules: Rules): Decision | undefined {
  if (isInHistory(path, rules)) return PROTECTED;
  if (!holds(rules.root, path, rules)) return OUTSIDE;
  return isSecretFile(path, rules) ? SECRET : undefined;
}

export function decideRead(path: string, rules: Rules): Decision {
  return refusalToRead(path, rules) ??
    unlessBroad(allow("read-workspace", "it only reads the workspace"), rules);
}

/** What the sandbox keeps from commands, and what is no file. */
const SYSTEM_STATE = /^(\/private)?\/(proc|sys|dev|run|var\/run)(\/|$)|^(\/private)?\/etc\/g?shadow/;

/** For the files outside the workspace that one call comes upon. */
export function outsideRefusals(rules: Rules): (path: string) => Decision | undefined {
  const credentials = rules.credentials?.() ?? [];
  return (path) => {
    if (isInHistory(path, rules) || HISTORY.test(plainNames(comparable(path, rules)))) return PROTECTED;
    const isSecret = isSecretFile(path, rules) || SYSTEM_STATE.test(path) ||
      credentials.some((each) => holds(each, path, rules));
    return isSecret ? SECRET : undefined;
  };
}

export function decideReadOutside(
  { path, outside }: Extract<Action, { path: string }>,
  rules: Rules,
): Decision {
  const refusal = outsideRefusals(rules)(path);
  if (refusal) return refusal;
  if (outside === "temporary") return allow("read-temporary", "it only reads the commands' temporary folder");
  return rules.yes
    ? allow("yes", "--yes allows reading outside the workspace")
    : ask("read-outside", "this path is outside the workspace");
}

export function decideWrite(path: string, rules: Rules, isTemporary = false): Decision {
  const below = pathBelow(rules.root, path, rules);
  if (isInHistory(path, rules) || /(^|\/)(\.git(\/|$)|\.env$|ivralo\.json$)/.test(below ?? "")) {
    return refuse("protected-file", "tools may not change .git, .ivralo, .env or ivralo.json");
  }
  if (below === undefined && !isTemporary) return OUTSIDE;
  // An edit's diff would show the lines around it.
  if (isSecretFile(path, rules)) return SECRET;
  if (rules.readOnly) return refuse("read-only", "this run is --read-only");
  return rules.yes ? allow("yes", "--yes allows edits") : ask("edit", "this changes a file");
}

/** Links are followed first: /etc leads to /private/etc on macOS, and /bin to /usr/bin on Linux. */
const SYSTEM_FOLDER =
  /^((\/private|\/usr)?\/(private|usr|etc|var|bin|lib|boot|opt|dev|system|library|applications)|[a-z]:\\(windows|program files))$/;
const HOME_FOLDER = /^(\/root|(\/home|\/users|[a-z]:\\users)([\\/][^\\/]+)?)$/;

export const DELETES_DISK = refuse("delete-disk", "this would wipe a disk or the system on it");

/** The refusal for deleting a folder or all that it holds, where that is the workspace, a home or a disk. */
export function refusalToEmpty(folder: string | undefined, rules: Rules): Decision | undefined {
  if (folder === undefined) return undefined;
  const path = folder.toLowerCase();
  const empties = (inner: string | undefined): boolean => holds(path, inner?.toLowerCase(), rules);
  const workspace = refuse("delete-workspace", "this would delete the whole workspace");
  if (path === rules.root.toLowerCase()) return workspace;
  if (isDiskRoot(path) || SYSTEM_FOLDER.test(path)) return DELETES_DISK;
  if (empties(rules.home) || HOME_FOLDER.test(path)) {
    return refuse("delete-home", "this would delete a home folder");
  }
  return empties(rules.root) ? workspace : undefined;
}
