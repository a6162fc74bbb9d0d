// Puts ivralo in $DENO_INSTALL_ROOT/bin: `deno task install [--profile NAME]`.
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { bundleForLauncher, writeLauncher } from "./shipping/launcher.ts";
import { chosenProfile } from "./shipping/profiles.ts";

const profile = chosenProfile();
const root = resolve(Deno.env.get("DENO_INSTALL_ROOT") || join(homedir(), ".deno"));
const [bin, library] = [join(root, "bin"), join(root, "lib", profile.name)];

// Made aside, so that a failed build leaves the installed program as it was.
const fresh = `${library}.new`;
await bundleForLauncher(fresh, profile);
// With its own copy of Deno, it outlives an upgrade of Deno or a cleaned npx cache.
const deno = basename(Deno.execPath());
await Deno.copyFile(Deno.execPath(), join(fresh, deno));
await Deno.mkdir(library, { recursive: true });
await Deno.remove(library, { recursive: true });
await Deno.rename(fresh, library);

await Deno.mkdir(bin, { recursive: true });
await writeLauncher(join(bin, profile.name), join(library, deno), join(library, "main.js"), profile);
console.log(`Installed ${join(bin, profile.name)}`);
if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) console.log(`Add ${bin} to your PATH.`);
