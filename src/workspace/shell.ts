import type { Confinement } from "../policy/action.ts";
import type { Environment } from "../settings/folders.ts";

export interface CommandOptions {
  timeoutMs: number;
  network: boolean;
  signal: AbortSignal;
}

export interface CommandResult {
  /** Standard output and error, in the order written. */
  output: string;
  /** The true size, where `output` is only head and tail. */
  outputBytes?: number;
  exitCode: number;
  stoppedBy?: "timeout" | "cancel";
  confined: boolean;
  setAside?: SetAside[];
}

/** A protected file that a command made, and the place that it was moved to. */
export interface SetAside {
  path: string;
  to: string;
}

/** Runs a run's commands. */
export interface Shell {
  confinement(): Promise<Confinement>;
  run(command: string, options: CommandOptions): Promise<CommandResult>;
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

/** Loads and starts nothing until a command needs it. */
export function openShell(settings: ShellSettings): Shell {
  let opened: Promise<Shell> | undefined;
  const open = (): Promise<Shell> =>
    opened ??= Deno.build.os === "windows"
      ? import("./commands/powershell.ts").then(({ PowerShell }) => new PowerShell(settings))
      : import("./commands/posix-shell.ts").then(({ PosixShell }) => new PosixShell(settings));
  return {
    confinement: async () => (await open()).confinement(),
    run: async (command, options) => (await open()).run(command, options),
    close: async () => (await opened)?.close(),
  };
}
