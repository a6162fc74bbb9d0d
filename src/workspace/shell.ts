import type { Confinement } from "../policy/action.ts";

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
  environment: Record<string, string>;
  sandbox: boolean;
  /** Folders outside the workspace that sandboxed commands may write to. */
  writable: string[];
}

export function openShell({ root, environment, sandbox }: ShellSettings): Shell {
  return {
    confinement: () => Promise.resolve(sandbox ? "missing" : "waived"),
    async run(command, { timeoutMs, signal }) {
      const timeout = AbortSignal.timeout(timeoutMs);
      const { code, stdout } = await new Deno.Command("bash", {
        args: ["-c", `exec 2>&1\n${command}`],
        cwd: root,
        env: environment,
        clearEnv: true,
        stdin: "null",
        signal: AbortSignal.any([signal, timeout]),
      }).output();
      const stoppedBy = signal.aborted ? "cancel" : timeout.aborted ? "timeout" : undefined;
      return { output: new TextDecoder().decode(stdout), exitCode: code, stoppedBy, confined: false };
    },
    close: () => Promise.resolve(),
  };
}
