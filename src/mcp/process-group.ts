import { attempt, Failed } from "../base/errors.ts";
import { waitAtMost } from "../base/time.ts";
import type { Environment } from "../settings/folders.ts";
import { MOMENT_MS } from "./server.ts";

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** Waits for its input to close, which happens however ivralo ends. `$0` is the group. */
const LIFELINE = `read -r _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"`;

/** A program and all that it starts: out of reach of the terminal's Ctrl-C, and never outliving ivralo. */
export class ProcessGroup {
  readonly leader: Deno.ChildProcess;
  readonly #lifeline: Deno.ChildProcess;
  #ended: Promise<void> | undefined;

  constructor({ command, ...options }: Program) {
    const apart = { clearEnv: true, detached: true, stdin: "piped" } as const;
    try {
      this.leader = new Deno.Command(command, { ...options, ...apart, stdout: "piped", stderr: "piped" })
        .spawn();
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
      const mend = /\s/.test(command)
        ? "Put its arguments under args."
        : "Install it, or give its full path.";
      throw new Failed("NOT_FOUND", `needs the program "${command}", which was not found. ${mend}`);
    }
    const args = ["-c", LIFELINE, String(this.leader.pid)];
    this.#lifeline = new Deno.Command("/bin/sh", { args, ...apart, stdout: "null", stderr: "null" }).spawn();
  }

  /** Before each signal, gives `done` a moment to come about. */
  end(done: Promise<unknown>): Promise<void> {
    return this.#ended ??= (async () => {
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        await waitAtMost(MOMENT_MS, done);
        attempt(() => Deno.kill(-this.leader.pid, signal));
      }
      attempt(() => this.#lifeline.kill("SIGKILL"));
      await Promise.all([this.#lifeline.stdin.close(), this.#lifeline.status, this.leader.status]);
    })();
  }
}
