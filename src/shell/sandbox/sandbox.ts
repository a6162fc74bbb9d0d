import { attempt, Failed } from "../../base/errors.ts";
import { entryAt, settledTime } from "../../base/files.ts";
import { basename, delimiter, dirname, join, relative } from "../../base/path.ts";
import { cacheFolder, configFolder, type Environment, homeFolder } from "../../settings/folders.ts";
import { isWithin, makePrivateFolder, privateFolder, resolvePath } from "../../workspace/paths.ts";
import type { Programs, ShellSettings, View } from "../shell.ts";
import type { Launch } from "../supervisor.ts";
import { bubblewrapArguments, isInSight, isReplaced, isSystemFolder, readHost } from "./bubblewrap.ts";
import { disableLatecomers, disableNewControls, type Gap, gapsOf } from "./git-controls.ts";
import { isWritable, type Layout, layoutOf } from "./layout.ts";
import { Namespaces } from "./namespaces.ts";
import { Overlay } from "./overlay.ts";
import { seatbeltProfile, userTemporaryFolder } from "./seatbelt.ts";
import { copyNpmSettings, Toolchains } from "./toolchains.ts";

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

/** In ivralo's cache. Commands must not see it: an overlay of the home folder has its credentials too. */
const OVERLAYS = "overlays";

interface Survey {
  layout: Layout;
  config: SandboxConfig;
  /** Differs where a running sandbox is no longer right: a mount is lost when the host replaces its file. */
  identity: string;
  gaps: Gap[];
  folders: string[];
  times: string | undefined;
}

/** The system's sandbox for one workspace. */
export class Sandbox implements View {
  readonly temporary: string;
  readonly temporaryAsSeen: string;
  readonly #program: string;
  /** Where toolchains write whose own folders have no overlay. */
  readonly #cache: string;
  readonly #granted: string[];
  readonly #home: string | undefined;
  readonly #toolchains: Toolchains | undefined;
  readonly #environment: Environment;
  readonly #namespaces: Namespaces | undefined;
  #overlay: Overlay | undefined;
  /** Settles once the overlay is mounted, or has been refreshed. */
  #ready: Promise<unknown> | undefined;
  #host: ReturnType<typeof readHost> = { mountPoints: [], sockets: [] };
  #surveyedAt = -Infinity;
  #survey: Survey | undefined;

  constructor(
    private readonly settings: ShellSettings,
    private readonly programs: Programs,
    sharesNamespaces: boolean,
  ) {
    const { root, environment, writable } = settings;
    const program = IS_MACOS ? "/usr/bin/sandbox-exec" : programs.find("bwrap");
    if (!program) throw new Failed("NOT_FOUND", "bubblewrap is not installed");
    this.#program = program;
    const nsenter = sharesNamespaces && !IS_MACOS && programs.find("nsenter");
    if (nsenter) this.#namespaces = new Namespaces(program, nsenter, programs);
    this.temporary = Deno.realPathSync(makeTemporaryFolder());
    const inside = this.temporaryAsSeen = IS_MACOS ? this.temporary : "/tmp";

    // Resolved once, before any command could turn one of them into a link.
    const homeAsGiven = homeFolder(environment);
    const home = this.#home = homeAsGiven && resolvePath(root, homeAsGiven);
    const cache = makeWorkspaceFolder("sandbox", settings);
    const listed = writable.map((path) => resolvePath(root, path.replace(/^~(?=$|\/)/, () => home ?? "~")));
    // Only what exists can be mounted.
    for (const folder of listed) attempt(() => Deno.mkdirSync(folder, { recursive: true }));
    this.#granted = [...listed, ...cache ? [cache] : []];
    this.#cache = cache ?? join(inside, ".cache");
    this.#toolchains = home ? new Toolchains(home, settings, programs) : undefined;

    const npmSettings = home && copyNpmSettings(home, this.temporary);
    // Version managers reach their programs through links in /run.
    const path = environment.PATH?.split(delimiter)
      .map((folder) => folder.startsWith("/") && isReplaced(folder) ? resolvePath(root, folder) : folder);
    this.#environment = {
      ...npmSettings && { npm_config_userconfig: join(inside, npmSettings) },
      ...environment,
      ...path && { PATH: path.join(delimiter) },
      TMPDIR: inside,
    };
  }

  /** The same value for as long as the sandboxes that it launched are still right. */
  async config(): Promise<SandboxConfig> {
    const isOld = performance.now() - this.#surveyedAt > SURVEY_MS;
    if (isOld) {
      if (!IS_MACOS) this.#host = readHost(this.programs.find("cat") ?? "/bin/cat");
      this.#surveyedAt = performance.now();
    }
    await (this.#ready ??= this.#mountOverlay());
    const last = this.#survey;
    if (!isOld && last?.times && last.times === changeTimes(last.folders)) return last.config;
    disableLatecomers(last?.gaps);
    const survey = this.#survey = this.#lookAtHost();
    if (survey.identity === last?.identity) survey.config = last.config;
    return survey.config;
  }

  /** Has the next command see the user's folders and the workspace's caches as they are by then. */
  refresh(): void {
    this.#surveyedAt = -Infinity;
    this.#ready = Promise.allSettled([this.#ready, this.#overlay?.refresh()]);
  }

  hostPath(path: string): string {
    const layout = this.#survey?.layout;
    const isPrivate = !IS_MACOS && isWithin("/tmp", path) && layout && !isInSight(layout, path);
    return this.#overlay?.changed(path) ??
      (isPrivate && !this.#overlay?.has(path) ? join(this.temporary, relative("/tmp", path)) : path);
  }

  async forward(port: number): Promise<Disposable> {
    const [namespaces, bash] = [this.#namespaces, this.programs.find("bash")];
    if (!namespaces || !bash) {
      throw new Failed("UNAVAILABLE", "This system cannot open one port. Call again with network: true.");
    }
    const { forwardPort } = await import("./forward-port.ts");
    return forwardPort(port, () => [...namespaces.enter(false), bash], this.programs.path);
  }

  close(): void {
    disableLatecomers(this.#survey?.gaps);
    this.#namespaces?.close();
    this.#overlay?.close();
    attempt(() => Deno.removeSync(this.temporary, { recursive: true }));
  }

  async #mountOverlay(): Promise<void> {
    const [namespaces, home] = [this.#namespaces, this.#home];
    if (!namespaces) return;
    const layout = layoutOf(this.settings, this.#granted);
    const folders = this.#toolchains?.folders().filter((folder) =>
      !isWritable(layout, folder) && !isSystemFolder(folder) &&
      !layout.hidden.some((path) => isWithin(resolvePath("/", path), folder))
    );
    const base = folders?.length && makeWorkspaceFolder(OVERLAYS, this.settings);
    if (!base || !home) return void await namespaces.run("");
    this.#overlay = new Overlay(base, namespaces);
    await this.#overlay.mount(folders, home, this.#host.mountPoints);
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
    const caches = cacheFolder(this.settings.environment);
    if (caches) layout.hidden.push(resolvePath("/", join(caches, OVERLAYS)));
    layout.hidden.push(
      ...this.#host.sockets.filter((path) => isInSight(layout, path) && entryAt(path)?.isSocket),
    );

    const paths = [...layout.writable, ...layout.pinned, ...layout.readOnly, ...layout.hidden];
    const folders = [...new Set([...layout.readable, ...[...layout.readOnly, ...layout.hidden].map(dirname)])]
      .filter(entryAt);
    const gaps = gapsOf(layout);
    const offline = this.#environmentFor(layout, false);
    return {
      layout,
      gaps,
      folders,
      times: changeTimes(folders),
      identity: JSON.stringify([paths.map((path) => [path, identityOf(path)]), offline]),
      config: {
        launch: (network) => ({
          wrapper: this.#wrapper(layout, network),
          environment: network ? this.#environmentFor(layout, true) : offline,
        }),
        disableNewControls: () => disableNewControls(gaps),
      },
    };
  }

  #environmentFor(layout: Layout, network: boolean): Environment {
    const canWrite = (path: string): boolean => this.#overlay?.has(path) || isWritable(layout, path);
    return { ...this.#environment, ...this.#toolchains?.variables(this.#cache, canWrite, network) };
  }

  #wrapper(layout: Layout, network: boolean): string[] {
    const { temporary } = this;
    if (IS_MACOS) {
      return [this.#program, "-p", seatbeltProfile(layout, temporary, network, userTemporaryFolder())];
    }
    const enter = this.#namespaces?.enter(network) ?? [];
    const views = this.#overlay?.views ?? new Map();
    const surroundings = { temporary, network, isNested: enter.length > 0, views };
    return [...enter, this.#program, ...bubblewrapArguments(layout, surroundings)];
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

/**
 * A folder in ivralo's cache that is this workspace's alone: a command could plant code there that runs later.
 * Undefined where it cannot be made.
 */
function makeWorkspaceFolder(kind: string, { root, environment }: ShellSettings): string | undefined {
  const base = cacheFolder(environment);
  if (!base) return undefined;
  // The workspace's whole path, cut into names that are short enough.
  const names = encodeURIComponent(root).match(/.{1,200}/g) ?? [];
  const folder = join(base, kind, ...names.map((name, i) => i < names.length - 1 ? `${name}+` : name));
  return attempt(() => {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return Deno.realPathSync(folder);
  });
}
