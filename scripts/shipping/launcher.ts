import { bundle, hideLazyImports } from "./bundle.ts";
import { type Profile, RUNTIME_FLAGS } from "./profiles.ts";

export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The bundle as a launcher runs it. */
export async function bundleForLauncher(folder: string, { permissions }: Profile): Promise<void> {
  await bundle(folder);
  if (permissions.includes("--allow-read")) await hideLazyImports(folder);
}

/** `deno` and `main` are words of the shell, quoted as needed. */
export function writeShellLauncher(
  path: string,
  deno: string,
  main: string,
  { permissions }: Profile,
): Promise<void> {
  const command = [deno, "run", ...RUNTIME_FLAGS, ...permissions.map(quoted), main].join(" ");
  return Deno.writeTextFile(path, `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${command} "$@"\n`, {
    mode: 0o755,
  });
}

export function writeWindowsLauncher(
  path: string,
  deno: string,
  main: string,
  { permissions }: Profile,
): Promise<void> {
  const command = [`"${deno}"`, "run", ...RUNTIME_FLAGS, ...[...permissions, main].map((word) => `"${word}"`)]
    .join(" ");
  return Deno.writeTextFile(`${path}.cmd`, `@setlocal\r\n@set DENO_NO_UPDATE_CHECK=1\r\n@${command} %*\r\n`);
}

/** A launcher for this system, with both paths written into it. */
export function writeLauncher(path: string, deno: string, main: string, profile: Profile): Promise<void> {
  return Deno.build.os === "windows"
    ? writeWindowsLauncher(path, deno, main, profile)
    : writeShellLauncher(path, quoted(deno), quoted(main), profile);
}
