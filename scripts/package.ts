// Makes an archive in dist/release for people who have Deno: `deno task package [--profile NAME]`.
import { join } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { execute } from "./real/programs.ts";
import { DIST, emptyFolder, ROOT } from "./shipping/bundle.ts";
import { writeChecksums } from "./shipping/checksums.ts";
import { bundleForLauncher, writeShellLauncher, writeWindowsLauncher } from "./shipping/launcher.ts";
import { chosenProfile } from "./shipping/profiles.ts";

const profile = chosenProfile();
const name = `${profile.name}-${manifest.version}`;
const [staging, release] = [join(DIST, "staging"), join(DIST, "release")];
const folder = join(staging, name);

await emptyFolder(staging);
await bundleForLauncher(join(folder, "lib"), profile);
const launcher = join(folder, profile.name);
// The launcher finds the bundle beside itself, also where it is run through a link.
await writeShellLauncher(
  launcher,
  '"${DENO:-deno}"',
  '"$(dirname "$(readlink -f "$0")")/lib/main.js"',
  profile,
);
await writeWindowsLauncher(launcher, "deno", "%~dp0lib\\main.js", profile);
await Deno.copyFile(join(ROOT, "README.md"), join(folder, "README.md"));

await Deno.mkdir(release, { recursive: true });
const archive = join(release, `${name}.tar.gz`);
await execute(["tar", "-czf", archive, "-C", staging, name]);
await Deno.remove(staging, { recursive: true });
await writeChecksums(release);
console.log(archive);
