import { Timeout } from "../base/time.ts";
import type { Confinement } from "../policy/action.ts";
import type { Environment } from "../settings/folders.ts";

export interface CommandOptions {
  timeoutMs: number;
  network: boolean;
  signal: AbortSignal;
  /** Hears the last whole lines of the output, a few times a second while there are new ones. */
  onOutput?: (tail: string) => void;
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
