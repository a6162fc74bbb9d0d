// Where toolchains keep what they fetch and build. An overlay serves them all, and variables serve the best
// known ones where a folder has none: on macOS, where the kernel refuses, or before the folder exists.
import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { basename, delimiter, isAbsolute, join } from "../../base/path.ts";
import type { Environment } from "../../settings/folders.ts";
import { isWithin, resolvePath } from "../../workspace/paths.ts";
import type { Programs, ShellSettings } from "../shell.ts";

/**
 * When a folder of the workspace's own takes the place of one that cannot be written. A `cache` is no use
 * read-only. A `store` is, until something has to be fetched. A `home` has settings and programs, so it is
 * replaced only if it is missing.
 */
type Kind = "cache" | "store" | "home";

/** Each variable, and its default: a path below another variable's. */
const FOLDERS: [variable: string, kind: Kind, parent: string, path: string][] = [
  ["XDG_CACHE_HOME", "cache", "HOME", ".cache"],
  ["XDG_DATA_HOME", "home", "HOME", ".local/share"],
  ["XDG_STATE_HOME", "home", "HOME", ".local/state"],
  ["npm_config_cache", "cache", "HOME", ".npm"],
  ["PNPM_HOME", "home", "XDG_DATA_HOME", "pnpm"],
  ["pnpm_config_store_dir", "cache", "PNPM_HOME", "store"],
  ["YARN_GLOBAL_FOLDER", "store", "HOME", ".yarn/berry"],
  ["BUN_INSTALL_CACHE_DIR", "cache", "HOME", ".bun/install/cache"],
  ["DENO_DIR", "cache", "XDG_CACHE_HOME", "deno"],
  ["PIP_CACHE_DIR", "cache", "XDG_CACHE_HOME", "pip"],
  ["UV_CACHE_DIR", "cache", "XDG_CACHE_HOME", "uv"],
  ["CARGO_HOME", "store", "HOME", ".cargo"],
  ["RUSTUP_HOME", "home", "HOME", ".rustup"],
  ["GOPATH", "store", "HOME", "go"],
  ["GOMODCACHE", "store", "GOPATH", "pkg/mod"],
  ["GOCACHE", "cache", "XDG_CACHE_HOME", "go-build"],
  ["MAVEN_USER_HOME", "home", "HOME", ".m2"],
  ["GRADLE_USER_HOME", "home", "HOME", ".gradle"],
  ["NUGET_PACKAGES", "store", "HOME", ".nuget/packages"],
  ["PUB_CACHE", "store", "HOME", ".pub-cache"],
];

/** A change to these is meant for the user, so it must fail and not vanish. */
const NOT_CACHES = [".config", ".git"];

export class Toolchains {
  /** The user's folder for each variable, which need not exist. */
  readonly #places: Record<string, string>;
  readonly #inHome: Deno.DirEntry[];
  readonly #missing = new Set<string>();
  readonly #environment: Environment;
  readonly #mayUsePnpm: boolean;

  constructor(private readonly home: string, { root, environment }: ShellSettings, programs: Programs) {
    this.#environment = environment;
    this.#mayUsePnpm = Boolean(
      entryAt(join(root, "pnpm-lock.yaml")) ??
        (programs.find("pnpm") && !entryAt(join(root, "package-lock.json"))),
    );
    // One listing is quicker than a look for each of the many that are missing.
    this.#inHome = attempt(() => [...Deno.readDirSync(home)]) ?? [];
    const has = (path: string): boolean => this.#inHome.some(({ name }) => name === path.split("/")[0]);
    const chosen = { ...settingsIn(home, has), ...environment };
    this.#places = { HOME: home };
    for (const [variable, , parent, path] of FOLDERS) {
      const [named = ""] = (chosen[variable] ?? chosen[variable.toUpperCase()] ?? "").split(delimiter);
      const place = isAbsolute(named) ? named : join(this.#places[parent]!, path);
      const mayExist = isAbsolute(named) || (parent === "HOME" ? has(path) : !this.#missing.has(parent));
      this.#places[variable] = mayExist ? resolvePath("/", place) : place;
      if (!mayExist || !entryAt(this.#places[variable])?.isDirectory) this.#missing.add(variable);
    }
  }

  /** The folders that want an overlay: the home's hidden ones, and those that a variable names. None holds another. */
  folders(): string[] {
    const hidden = this.#inHome
      .filter(({ name, isDirectory }) => isDirectory && name.startsWith(".") && !NOT_CACHES.includes(name))
      .map(({ name }) => join(this.home, name));
    const known = FOLDERS.flatMap(([variable]) => this.#missing.has(variable) ? [] : this.#places[variable]!);
    const named = Object.entries(this.#environment)
      .filter(([name, value]) => /cache|^GEM_HOME$/i.test(name) && isAbsolute(value))
      .map(([, path]) => resolvePath("/", path)).filter((path) => entryAt(path)?.isDirectory);
    const others = [...known, ...named].filter((path) => !isWithin(path, this.home));
    const all = [...new Set([...hidden, ...others])];
    return all.filter((folder) => !all.some((other) => other !== folder && isWithin(other, folder)));
  }

  /** Points each toolchain that could not write in the user's folder at one in `own`. */
  variables(own: string, isWritable: (path: string) => boolean, network: boolean): Environment {
    const variables: Environment = {};
    for (const [variable, kind] of FOLDERS) {
      const [place, instead] = [this.#places[variable]!, join(own, variable.toLowerCase())];
      if (isWritable(place)) continue;
      if (
        kind === "cache" || this.#missing.has(variable) || kind === "store" && (network || isFilled(instead))
      ) {
        variables[variable] = instead;
      }
    }
    const { CARGO_HOME, MAVEN_USER_HOME } = variables;
    if (CARGO_HOME) linkCargoConfig(this.#places.CARGO_HOME!, CARGO_HOME);
    if (MAVEN_USER_HOME) {
      variables.MAVEN_OPTS = `-Dmaven.repo.local=${MAVEN_USER_HOME} ${this.#environment.MAVEN_OPTS ?? ""}`;
    }
    // No hard link leads from a cache into the workspace. uv would warn, and pnpm would start a store there.
    variables.UV_LINK_MODE = this.#environment.UV_LINK_MODE ?? "copy";
    variables.pnpm_config_store_dir ??= this.#places.pnpm_config_store_dir!;
    // pnpm 10 reads npm's variables, and npm warns of one that it does not know.
    if (this.#mayUsePnpm) variables.npm_config_store_dir = variables.pnpm_config_store_dir;
    return variables;
  }
}

/** The folders that the user has chosen in the settings of Go, npm and pnpm. */
function settingsIn(home: string, mayExist: (file: string) => boolean): Environment {
  const text = [".config/go/env", ".config/pnpm/rc", ".config/pnpm/config.yaml", ".npmrc"].filter(mayExist)
    .map((file) => attempt(() => Deno.readTextFileSync(join(home, file))) ?? "").join("\n");
  const settings = text.matchAll(/^(GO\w+|cache|store-dir|storeDir) *[=:] *(.*\S)/gm).map(([, key, path]) => [
    key === "cache" ? "npm_config_cache" : key!.startsWith("store") ? "pnpm_config_store_dir" : key,
    path!.replace(/^~(?=\/)/, () => home),
  ]);
  return Object.fromEntries(settings);
}

const CARGO_CONFIG = "config.toml";

function isFilled(folder: string): boolean {
  return attempt(() => Deno.readDirSync(folder).some(({ name }) => name !== CARGO_CONFIG)) ?? false;
}

/** It may name the registry. */
function linkCargoConfig(from: string, to: string): void {
  if (!entryAt(join(from, CARGO_CONFIG)) || entryAt(to)) return;
  attempt(() => {
    Deno.mkdirSync(to);
    Deno.symlinkSync(join(from, CARGO_CONFIG), join(to, CARGO_CONFIG));
  });
}

/** `~/.npmrc` is hidden for its tokens, but it also names the registry. Copies the rest, and gives the copy's name. */
export function copyNpmSettings(home: string, folder: string): string | undefined {
  const settings = attempt(() => Deno.readTextFileSync(join(home, ".npmrc")));
  if (!settings) return undefined;
  const copy = join(folder, ".npmrc");
  Deno.writeTextFileSync(copy, settings.replace(/^.*(_auth|_password|\bkey\s*=|\/\/[^/\s]+@).*$/gim, ""));
  return basename(copy);
}
