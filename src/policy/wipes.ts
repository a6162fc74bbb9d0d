import type { Decision } from "../record/schema.ts";
import { refuse, type Rules } from "./action.ts";
import { holds, isDiskRoot } from "./paths.ts";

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
