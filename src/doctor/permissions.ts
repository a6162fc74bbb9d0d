import type { Result } from "./check.ts";

/** What Deno's permissions leave to this build. A limit is what its user chose, so none fails the row. */
export function checkPermissions(): Result {
  const has = (name: "write" | "net" | "run"): boolean =>
    Deno.permissions.querySync({ name }).state === "granted";
  const files = has("write") ? "any file" : "files under this folder";
  const hosts = has("net") ? "any host" : "loopback addresses";
  const programs = has("run") ? "programs" : "no programs";
  return {
    ok: true,
    detail:
      `This build may touch ${files}, reach ${hosts} and start ${programs}, as far as the policy allows.`,
  };
}
