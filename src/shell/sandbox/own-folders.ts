import { attempt } from "../../base/errors.ts";
import { basename, join } from "../../base/path.ts";
import { cacheFolder, type Environment, homeFolder } from "../../settings/folders.ts";

/** Tools that keep their cache outside XDG_CACHE_HOME, at least on macOS. */
const CACHE_VARIABLES = {
  npm_config_cache: "npm",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go-build",
};

/**
 * The package caches of one workspace's commands. They are not the user's, nor another workspace's: a command
 * could plant code there that runs later. Undefined where they cannot be made.
 */
export function makeCacheFolder(root: string, environment: Environment): string | undefined {
  const base = cacheFolder(environment);
  if (!base) return undefined;
  // The workspace's whole path, cut into names that are short enough.
  const names = encodeURIComponent(root).match(/.{1,200}/g) ?? [];
  const folder = join(
    base,
    "sandbox",
    ...names.map((name, i) => i < names.length - 1 ? `${name}+` : name),
  );
  return attempt(() => {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return Deno.realPathSync(folder);
  });
}

export function cacheVariables(cache: string): Environment {
  const named = Object.entries(CACHE_VARIABLES).map(([name, folder]) => [name, join(cache, folder)]);
  return { XDG_CACHE_HOME: cache, ...Object.fromEntries(named) };
}

/** `~/.npmrc` is hidden for its tokens, but it also names the registry. Copies the rest, and gives the copy's name. */
export function copyNpmSettings(environment: Environment, folder: string): string | undefined {
  const home = homeFolder(environment);
  const settings = home && attempt(() => Deno.readTextFileSync(join(home, ".npmrc")));
  if (!settings) return undefined;
  const copy = join(folder, ".npmrc");
  Deno.writeTextFileSync(copy, settings.replace(/^.*(_auth|_password|\bkey\s*=|\/\/[^/\s]+@).*$/gim, ""));
  return basename(copy);
}
