// Makes stand-alone binaries in dist/release: `deno task compile [--profile NAME] [--target OS-CPU] [--check]`.
// Without flags it makes every profile for every target.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundle, DIST } from "./shipping/bundle.ts";
import { writeChecksums } from "./shipping/checksums.ts";
import { NOTICES_FILE } from "./shipping/notices.ts";
import { fail, profileNamed, PROFILES, RUNTIME_FLAGS } from "./shipping/profiles.ts";

const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "macos-x64": "x86_64-apple-darwin",
  "macos-arm64": "aarch64-apple-darwin",
  "windows-x64": "x86_64-pc-windows-msvc",
  "windows-arm64": "aarch64-pc-windows-msvc",
};

const { values } = parseArgs({
  args: Deno.args,
  options: {
    profile: { type: "string", multiple: true, default: Object.keys(PROFILES) },
    target: { type: "string", multiple: true },
    check: { type: "boolean" },
  },
});

// `deno compile` downloads its runtime. With Deno itself standing in, it still checks the module graph and
// the flags, but what it writes is not ivralo, so that goes nowhere near dist/release. It can
// stand in for this system alone.
const isCheck = values.check || Boolean(Deno.env.get("DENORT_BIN"));
const host = Object.keys(TARGETS).filter((target) => TARGETS[target] === Deno.build.target);
const targets = isCheck ? host : values.target ?? Object.keys(TARGETS);
const scratch = join(DIST, "compile");
const release = join(DIST, "release");

async function compile(permissions: string[], target: string, output: string): Promise<void> {
  const triple = TARGETS[target] ??
    fail(`There is no target "${target}". The targets are ${Object.keys(TARGETS).join(", ")}.`);
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [
      "compile",
      "--no-check",
      ...RUNTIME_FLAGS,
      ...permissions,
      "--target",
      triple,
      "--output",
      output,
      "main.js",
    ],
    cwd: scratch,
    env: { NO_COLOR: "1", ...isCheck && { DENORT_BIN: Deno.execPath() } },
  }).output();
  const report = new TextDecoder().decode(stderr);
  if (!success) {
    throw new Error(`${report}\nWhere the runtime cannot be downloaded, --check tries all the rest.`);
  }
  const missing = chunks.filter((chunk) => !report.includes(chunk));
  if (missing.length > 0) throw new Error(`deno compile did not embed ${missing.join(", ")}`);
}

await bundle(scratch);
const chunks = [...Deno.readDirSync(scratch)].map(({ name }) => name).filter((name) => name.endsWith(".js"));
try {
  for (const { name, permissions } of values.profile.map(profileNamed)) {
    for (const target of targets) {
      const file = `${name}-${target}${target.startsWith("windows") ? ".exe" : ""}`;
      await compile(permissions, target, join(scratch, file));
      if (!isCheck) {
        await Deno.mkdir(release, { recursive: true });
        await Deno.rename(join(scratch, file), join(release, file));
      }
      console.log(
        `${file}: ${chunks.length} chunks embedded${isCheck ? "; checked only, and no binary kept" : ""}`,
      );
    }
  }
  if (!isCheck) {
    await Deno.copyFile(join(scratch, NOTICES_FILE), join(release, NOTICES_FILE));
    await writeChecksums(release);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  Deno.exitCode = 1;
} finally {
  await Deno.remove(scratch, { recursive: true });
}
