// Installs what is committed in both ways, and deletes the clone that it came from.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../../deno.json" with { type: "json" };
import { execute, fromDebian, type SetUp } from "../programs.ts";

/** Kept for documentation by RFC 5737. It exists in the tests' network namespace and nowhere else. */
const OTHER_HOST = "192.0.2.1";

export const within = [
  ...["unshare", "--map-root-user", "--net", "sh", "-c"],
  `ip link set lo up && ip address add ${OTHER_HOST} dev lo && exec "$@"`,
  "sh",
];

export const setUp: SetUp = async (cleanup) => {
  await fromDebian("/usr/sbin/ip", "iproute2");
  const folder = await Deno.makeTempDir({ prefix: "ivralo-shipping-" });
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  const clone = join(folder, "clone");
  await execute(["git", "clone", "--quiet", pathToFileURL(Deno.cwd()).href, clone]);

  const task = (...words: string[]): Promise<void> =>
    execute([Deno.execPath(), "task", "--quiet", ...words], {
      cwd: clone,
      env: { DENO_INSTALL_ROOT: folder },
    });
  await task("install");
  await task("install", "--profile", "sandboxed");
  await task("package");
  await task("compile", "--check");
  const [release, name] = [join(clone, "dist", "release"), `ivralo-${manifest.version}`];
  await execute(["sha256sum", "--check", "SHA256SUMS"], { cwd: release });
  await execute(["tar", "-xzf", join(release, `${name}.tar.gz`), "-C", folder]);
  const released = [...Deno.readDirSync(release)].map((file) => file.name).sort().join(" ");
  await Deno.remove(clone, { recursive: true });

  return {
    INSTALLED: join(folder, "bin", "ivralo"),
    UNPACKED: join(folder, name, "ivralo"),
    IVRALO_SANDBOXED_BIN: join(folder, "bin", "ivralo-sandboxed"),
    RELEASED: released,
    OTHER_HOST,
  };
};
