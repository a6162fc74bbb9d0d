import { entryAt } from "../base/files.ts";
import { delimiter, isAbsolute, join } from "../base/path.ts";
import { Timeout } from "../base/time.ts";
import type { Confinement } from "../policy/action.ts";
import type { Environment } from "../settings/folders.ts";
import { isWithin, resolvePath } from "../workspace/paths.ts";

export interface CommandOptions {
  timeoutMs: number;
  network: boolean;
  /** It runs outside the sandbox, even where one works. */
  unconfined?: boolean;
  signal: AbortSignal;
  /** Hears the last whole lines of the output, a few times a second while there are new ones. */
  onOutput?: (tail: string) => void;
  /** For a command that runs beside later ones. This gets its output, and the result has none. */
  background?: (bytes: Uint8Array) => void;
}

export interface CommandResult {
  /** Standard output and error, in the order written. */
  output: string;
  /** The true size, where `output` is only head and tail. */
  outputBytes?: number;
  exitCode: number;
  stoppedBy?: "timeout" | "cancel";
  confined: boolean;
  /** The hooks and settings that it made for git, by the names that they were moved to. */
  disabled?: string[];
}

/** The files as sandboxed commands see them. */
export interface View {
  /** Their temporary folder on the host, and their name for it. */
  temporary: string;
  temporaryAsSeen: string;
  /** Where the file that they know by an absolute path is on the host. */
  hostPath(path: string): string;
}

/** Runs a session's commands. */
export interface Shell {
  confinement(): Promise<Confinement>;
  run(command: string, options: CommandOptions): Promise<CommandResult>;
  /** Undefined where there is no sandbox. */
  view(): Promise<View | undefined>;
  /** Lets the user reach a port of the sandbox's loopback. */
  forward(port: number): Promise<Disposable | undefined>;
  /** Ends whatever the commands left running. */
  close(): Promise<void>;
}

export interface ShellSettings {
  root: string;
  environment: Environment;
  sandbox: boolean;
  /** Folders outside the workspace that sandboxed commands may write to. */
  writable: string[];
}

/** How long a background command is watched: enough to see a server fail at its start. */
export const JOB_START_MS = 1000;

type Deadline = Pick<CommandResult, "stoppedBy"> & Disposable;

/** Until it is disposed of, calls `stop` when a command's time is up or it is cancelled, and notes which. */
export function deadline({ timeoutMs, signal }: CommandOptions, stop: () => void): Deadline {
  signal.throwIfAborted();
  const stopFor = (reason: CommandResult["stoppedBy"]) => (): void => {
    limit.stoppedBy ??= reason;
    stop();
  };
  const cancel = stopFor("cancel");
  const timeout = new Timeout(timeoutMs, stopFor("timeout"));
  signal.addEventListener("abort", cancel);
  const limit: Deadline = {
    [Symbol.dispose](): void {
      timeout.stop();
      signal.removeEventListener("abort", cancel);
    },
  };
  return limit;
}

/** Nobody is there to type: editors, pagers and prompts must end at once. */
export const UNATTENDED: Environment = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
};

const SYSTEM_FOLDERS = Deno.build.os === "windows" ? [] : ["/usr/bin", "/bin"];

/** The programs that ivralo itself starts. None is taken from the workspace, where anyone may have put it. */
export class Programs {
  readonly #folders: string[];

  constructor(root: string, environment: Environment) {
    const listed = (environment.PATH ?? environment.Path ?? "").split(delimiter)
      .filter((folder) => isAbsolute(folder) && !isWithin(root, folder))
      .map((folder) => resolvePath(root, folder))
      .filter((folder) => !isWithin(root, folder));
    this.#folders = [...new Set([...listed, ...SYSTEM_FOLDERS])];
  }

  get path(): string {
    return this.#folders.join(delimiter);
  }

  get shell(): string {
    return this.find("bash") ?? "/bin/sh";
  }

  find(name: string): string | undefined {
    return this.#folders.map((folder) => join(folder, name)).find(entryAt);
  }
}
