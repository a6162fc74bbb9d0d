import { basename, dirname, isAbsolute, relative, sep } from "node:path";
import type { Decision } from "../record/tool-step.ts";
import { allow, ask, refuse, type Rules } from "./action.ts";

const SECRET_FILE =
  /^(\.env(\.(?!example$|sample$|template$).+)?|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx))$/i;

/** A path's parts below `root`, in lower case, or undefined where it lies outside. */
function partsInside(root: string, path: string): string[] | undefined {
  const parts = relative(root, path).toLowerCase().split(sep);
  return parts[0] === ".." || isAbsolute(parts.join(sep)) ? undefined : parts;
}

export function decideRead(path: string, { root, home, yes }: Rules): Decision {
  const parts = partsInside(root, path);
  if (!parts) return refuse("outside-workspace", "this path is outside the workspace");
  if (parts.includes(".ivralo")) return refuse("protected-file", "ivralo's own history is not for tools");
  if (SECRET_FILE.test(basename(path))) return refuse("secret-file", "this file may hold secrets");
  const isBroad = root === home || dirname(root) === root;
  if (isBroad && !yes) return ask("broad-workspace", "the workspace is a home folder or a whole disk");
  return allow("read-workspace", "it only reads the workspace");
}

export function decideWrite(path: string, { root, yes, readOnly }: Rules): Decision {
  const parts = partsInside(root, path);
  if (!parts) return refuse("outside-workspace", "this path is outside the workspace");
  if (parts.some((part) => [".git", ".ivralo", ".env", "ivralo.json"].includes(part))) {
    return refuse("protected-file", "tools may not change .git, .ivralo, .env or ivralo.json");
  }
  if (readOnly) return refuse("read-only", "this run is --read-only");
  return yes ? allow("yes", "--yes allows edits") : ask("edit", "this changes a file");
}
