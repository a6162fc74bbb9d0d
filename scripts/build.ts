// Makes dist/ivralo, a launcher that runs the bundle on this Deno: `deno task build [--profile NAME]`.
import { join } from "node:path";
import { DIST } from "./shipping/bundle.ts";
import { bundleForLauncher, writeLauncher } from "./shipping/launcher.ts";
import { chosenProfile } from "./shipping/profiles.ts";

const profile = chosenProfile();
const library = join(DIST, "lib", profile.name);
await bundleForLauncher(library, profile);
await writeLauncher(join(DIST, profile.name), Deno.execPath(), join(library, "main.js"), profile);
