import { dirname, join } from "node:path";
import { CACHE, execute, exists, fromCondaForge, fromDebian, type SetUp } from "../programs.ts";

/** The folder that holds a toolchain's own programs, past any version manager, which would want the real home. */
async function folderOf(script: string, spec: string, program: string): Promise<string> {
  const { success, stdout } = await new Deno.Command("sh", { args: ["-c", script] }).output();
  return success
    ? join(new TextDecoder().decode(stdout).trim(), "bin")
    : dirname(await fromCondaForge(spec, program));
}

async function pnpm(version: string): Promise<string> {
  const prefix = join(CACHE, `pnpm-${version}`);
  const folder = join(prefix, "node_modules", ".bin");
  if (!await exists(folder)) {
    await execute(["npm", "install", "--silent", "--prefix", prefix, `pnpm@${version}`]);
  }
  return folder;
}

// The tests also need npm, which comes with the Node that CI has.
export const setUp: SetUp = async () => {
  await fromDebian("/usr/bin/bwrap", "bubblewrap");
  await fromDebian("/usr/bin/cc", "gcc");
  await fromDebian("/usr/share/doc/python3-venv", "python3-venv");
  const python = join(CACHE, "uv");
  if (!await exists(join(python, "bin", "uv"))) {
    await execute(["/usr/bin/python3", "-m", "venv", python]);
    await execute([join(python, "bin", "pip"), "install", "-q", "uv==0.14.0"]);
  }
  const folders = [
    join(python, "bin"),
    await folderOf("rustc --print sysroot", "rust", "cargo"),
    await folderOf("go env GOROOT", "go", "go"),
    Deno.env.get("PATH"),
  ];
  return { TOOLCHAINS: folders.join(":"), PNPM_10: await pnpm("10.34.11"), PNPM_12: await pnpm("12.31.0") };
};
