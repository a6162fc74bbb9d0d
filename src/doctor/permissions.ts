import { isPermitted } from "../record/failure.ts";
import type { Result } from "./check.ts";

/** What Deno's permissions leave to this build. A limit is what its user chose, so none fails the row. */
export function checkPermissions(): Result {
  const files = isPermitted({ name: "write" }) ? "any file" : "files under this folder";
  const hosts = isPermitted({ name: "net" }) ? "any host" : "loopback addresses";
  const programs = isPermitted({ name: "run" }) ? "programs" : "no programs";
  return {
    ok: true,
    detail:
      `This build may touch ${files}, reach ${hosts} and start ${programs}, as far as the policy allows.`,
  };
}
