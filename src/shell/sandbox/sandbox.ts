import { attempt, Failed } from "../../base/errors.ts";
import { entryAt, settledTime } from "../../base/files.ts";
import { basename, delimiter, dirname, join } from "../../base/path.ts";
import { cacheFolder, configFolder, type Environment, homeFolder } from "../../settings/folders.ts";
import { makePrivateFolder, privateFolder, resolvePath } from "../../workspace/paths.ts";
import type { Programs, ShellSettings } from "../shell.ts";
import type { Launch } from "../supervisor.ts";
import { bubblewrapArguments, hostSockets, isInSight, isReplaced } from "./bubblewrap.ts";
import { disableLatecomers, disableNewControls, type Gap, gapsOf } from "./git-controls.ts";
import { isWritable, type Layout, layoutOf } from "./layout.ts";
import { seatbeltProfile } from "./seatbelt.ts";

const IS_MACOS = Deno.build.os === "darwin";

export const SANDBOX_NAME = IS_MACOS ? "sandbox-exec" : "bubblewrap";

/** The sandbox as it must be for one state of the host's files. */
export interface SandboxConfig {
  launch(network: boolean): Launch;
  /** Gives the hooks and settings that a command has made for git, which no longer have any effect. */
  disableNewControls(): string[];
}

/** How long a look at the host holds, unless a folder around a protected file changes. */
const SURVEY_MS = 1000;

interface Survey {
  config: SandboxConfig;
  /** Differs where a running sandbox is no longer right: a mount is lost when the host replaces its file. */
  identity: string;
  gaps: Gap[];
  folders: string[];
  times: string | undefined;
}

/** The system's sandbox for one workspace. */
export class Sandbox {
  readonly #program: string;
  readonly #temporary: string;
  readonly #granted: string[];
  readonly #environment: Environment;
  #sockets: string[] = [];
  #surveyedAt = -Infinity;
  #survey: Survey | undefined;

  constructor(private readonly settings: ShellSettings, private readonly programs: Programs) {
    const { root, environment, writable } = settings;
    const program = IS_MACOS ? "/usr/bin/sandbox-exec" : programs.find("bwrap");
    if (!program) throw new Failed("NOT_FOUND", "bubblewrap is not installed");
    this.#program = program;
    this.#temporary = Deno.realPathSync(makeTemporaryFolder());

    // Resolved once, before any command could turn one of them into a link.
    const cache = makeCacheFolder(root, environment);
    const home = homeFolder(environment) ?? "~";
    const listed = writable.map((path) => path.replace(/^~(?=$|\/)/, () => home));
    this.#granted = [...listed, ...cache ? [cache] : []].map((path) => resolvePath(root, path));

    const inside = IS_MACOS ? this.#temporary : "/tmp";
    const npmSettings = copyNpmSettings(environment, this.#temporary);
    // Version managers reach their programs through links in /run.
    const path = environment.PATH?.split(delimiter)
      .map((folder) => folder.startsWith("/") && isReplaced(folder) ? resolvePath(root, folder) : folder);
    this.#environment = {
      ...npmSettings && { npm_config_userconfig: join(inside, npmSettings) },
      ...environment,
      ...path && { PATH: path.join(delimiter) },
      ...cacheVariables(cache ?? join(inside, ".cache")),
      TMPDIR: inside,
    };
  }

  /** The same value for as long as the sandboxes that it launched are still right. */
  config(): SandboxConfig {
    const isOld = performance.now() - this.#surveyedAt > SURVEY_MS;
    if (isOld) {
      if (!IS_MACOS) this.#sockets = hostSockets(this.programs.find("cat") ?? "/bin/cat");
      this.#surveyedAt = performance.now();
    }
    const last = this.#survey;
    if (!isOld && last?.times && last.times === changeTimes(last.folders)) return last.config;
    disableLatecomers(last?.gaps);
    const survey = this.#survey = this.#lookAtHost();
    if (survey.identity === last?.identity) survey.config = last.config;
    return survey.config;
  }

  close(): void {
    disableLatecomers(this.#survey?.gaps);
    attempt(() => Deno.removeSync(this.#temporary, { recursive: true }));
  }

  #lookAtHost(): Survey {
    const layout = layoutOf(this.settings, this.#granted);
    // Where a command could make the folder of the history, or that of trust, it must exist to be hidden.
    attempt(() => {
      const isInGit = basename(privateFolder(layout.root)) === "ivralo";
      if (isInGit && isWritable(layout, privateFolder(layout.root))) makePrivateFolder(layout.root);
    });
    const settingsFolder = configFolder(this.settings.environment);
    if (settingsFolder && isWritable(layout, resolvePath(layout.root, settingsFolder))) {
      attempt(() => Deno.mkdirSync(settingsFolder, { recursive: true, mode: 0o700 }));
    }
    layout.hidden.push(...this.#sockets.filter((path) => isInSight(layout, path) && entryAt(path)?.isSocket));

    const paths = [...layout.writable, ...layout.pinned, ...layout.readOnly, ...layout.hidden];
    const folders = [...new Set([...layout.readable, ...[...layout.readOnly, ...layout.hidden].map(dirname)])]
      .filter(entryAt);
    const gaps = gapsOf(layout);
    return {
      gaps,
      folders,
      times: changeTimes(folders),
      identity: paths.map((path) => `${path} ${identityOf(path)}`).join("\n"),
      config: {
        launch: (network) => ({ wrapper: this.#wrapper(layout, network), environment: this.#environment }),
        disableNewControls: () => disableNewControls(gaps),
      },
    };
  }

  #wrapper(layout: Layout, network: boolean): string[] {
    return IS_MACOS
      ? [this.#program, "-p", seatbeltProfile(layout, this.#temporary, network)]
      : [this.#program, ...bubblewrapArguments(layout, this.#temporary, network)];
  }
}

function makeTemporaryFolder(): string {
  const prefix = "ivralo-";
  return attempt(() => Deno.makeTempDirSync({ prefix })) ?? Deno.makeTempDirSync({ prefix, dir: "/tmp" });
}

/** An inode's number alone will not do: a file that is saved twice may get its old one back. */
function identityOf(path: string): string {
  const entry = attempt(() => Deno.statSync(path));
  return `${entry?.ino} ${(entry?.birthtime ?? (entry?.isFile ? entry.mtime : null))?.getTime()}`;
}

/** When each folder's list of names last changed. Undefined where that cannot be relied on yet. */
function changeTimes(folders: string[]): string | undefined {
  const times = folders.map((folder) => settledTime(entryAt(folder)));
  return times.includes(undefined) ? undefined : times.join();
}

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
function makeCacheFolder(root: string, environment: Environment): string | undefined {
  const base = cacheFolder(environment);
  if (!base) return undefined;
  // The workspace's whole path, cut into names that are short enough.
  const names = encodeURIComponent(root).match(/.{1,200}/g) ?? [];
  const folder = join(base, "sandbox", ...names.map((name, i) => i < names.length - 1 ? `${name}+` : name));
  return attempt(() => {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return Deno.realPathSync(folder);
  });
}

function cacheVariables(cache: string): Environment {
  const named = Object.entries(CACHE_VARIABLES).map(([name, folder]) => [name, join(cache, folder)]);
  return { XDG_CACHE_HOME: cache, ...Object.fromEntries(named) };
}

/** `~/.npmrc` is hidden for its tokens, but it also names the registry. Copies the rest, and gives the copy's name. */
function copyNpmSettings(environment: Environment, folder: string): string | undefined {
  const home = homeFolder(environment);
  const settings = home && attempt(() => Deno.readTextFileSync(join(home, ".npmrc")));
  if (!settings) return undefined;
  const copy = join(folder, ".npmrc");
  Deno.writeTextFileSync(copy, settings.replace(/^.*(_auth|_password|\bkey\s*=|\/\/[^/\s]+@).*$/gim, ""));
  return basename(copy);
}
