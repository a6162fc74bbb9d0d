import { Alarm } from "../../record/alarm.ts";
import { attempt, Failed } from "../../record/failure.ts";
import type { Environment } from "../../settings/folders.ts";
import type { CommandOptions, CommandResult } from "../shell.ts";
import { deadline } from "./deadline.ts";
import { KeptOutput } from "./kept-output.ts";
import { MarkReader } from "./marks.ts";
import type { Programs } from "./programs.ts";
import { LIFELINE, quoted, READY, STARTED, supervisorScript } from "./supervisor-script.ts";

/** How to start a supervisor. */
export interface Launch {
  /** The sandbox's program and its arguments, if any. */
  wrapper: string[];
  environment: Environment;
}

const START_MS = 10_000;
const STOP_MS = 2000;
const KILLED = 137;

/**
 * A process that outlives its command could write into the next one's output, so each command has a pipe of
 * its own, and a fresh shell. One that starts nothing but a reader of files is spared the cost of both.
 */
const LEAVES_NOTHING = /^(cat|head|tail|ls|wc|grep)( [^\n;&|<>()`$]*)?$/;

/** A long-lived shell that runs commands one at a time, each in a process group of its own. */
export class Supervisor {
  /** False once it has ended, or was told to. */
  isAlive = true;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #ended: Promise<void>;
  #hasPipe = false;
  /** Whoever is waiting for the shell's output. */
  #listener: { marks: MarkReader; end(): void } | undefined;

  static async start(root: string, programs: Programs, launch: Launch): Promise<Supervisor> {
    const supervisor = new Supervisor(programs, launch);
    const alarm = new Alarm(START_MS, () => supervisor.stop());
    const path = launch.environment.PATH ?? programs.path;
    const { note } = await supervisor.#exchange((token) => supervisorScript(token, root, path));
    alarm.stop();
    if (note === READY) return supervisor;
    const complaint = await new Response(supervisor.#child.stderr).text();
    throw new Failed("UNAVAILABLE", `The shell did not start: ${complaint.trim() || "it did not answer"}`);
  }

  private constructor({ shell, path }: Programs, { wrapper, environment }: Launch) {
    const [program = "", ...args] = [...wrapper, "/bin/sh", "-c", LIFELINE, shell];
    this.#child = new Deno.Command(program, {
      args,
      cwd: "/",
      clearEnv: true,
      env: { ...environment, PATH: path },
      // A session of its own has no terminal to read from, and its signals do not reach ivralo.
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#ended = this.#listen();
  }

  /** A command that has to be stopped takes the supervisor with it, and all that it started. */
  async run(command: string, options: CommandOptions): Promise<Omit<CommandResult, "confined">> {
    using limit = deadline(options, () => this.stop());
    const isPiped = !LEAVES_NOTHING.test(command);
    if (isPiped && !this.#hasPipe) this.#renewPipe();
    const job = isPiped
      ? `${quoted(`exec "$0" -c ${quoted(command)} "\${0##*/}"`)} >&3`
      : quoted(`exec ${command}`);
    const { output, note } = await this.#exchange((token) => `__run ${token} ${job}`);
    // The next command's pipe is made while the model thinks.
    if (isPiped) this.#renewPipe();
    return { ...output.result(), exitCode: note ? Number(note) : KILLED, stoppedBy: limit.stoppedBy };
  }

  /** Waits for the end only where a command may have left something running. */
  async stop(): Promise<void> {
    this.isAlive = false;
    this.#input.close().catch(() => {});
    // A command may have frozen the shell.
    const alarm = new Alarm(STOP_MS, () => attempt(() => Deno.kill(-this.#child.pid, "SIGKILL")));
    const ended = this.#ended.then(() => alarm.stop());
    if (this.#hasPipe) await ended;
  }

  #renewPipe(): void {
    this.#send(`__new_pipe ${crypto.randomUUID()}`);
    this.#hasPipe = true;
  }

  /** Sends a script, and reads up to its closing mark. There is no note if the shell ends before that. */
  #exchange(script: (token: string) => string): Promise<{ output: KeptOutput; note?: string }> {
    const [token, output] = [crypto.randomUUID(), new KeptOutput()];
    let hasStarted = false;
    return new Promise((resolve) => {
      const end = (note?: string): void => {
        this.#listener = undefined;
        resolve({ output, note });
      };
      const marks = new MarkReader(token, {
        output: (bytes) => hasStarted && output.add(bytes),
        mark(note) {
          hasStarted = note === STARTED;
          if (!hasStarted) end(note);
        },
      });
      this.#listener = { marks, end };
      if (this.isAlive) this.#send(script(token));
      else end();
    });
  }

  #send(script: string): void {
    // A write fails only where the shell has ended, which its output shows.
    this.#input.write(new TextEncoder().encode(`${script}\n`)).catch(() => {});
  }

  async #listen(): Promise<void> {
    // One buffer, used again and again: the collector falls behind a fast writer.
    const reader = this.#child.stdout.getReader({ mode: "byob" });
    for (let buffer = new ArrayBuffer(64 * 1024);;) {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (done) break;
      this.#listener?.marks.read(value);
      buffer = value.buffer;
    }
    this.isAlive = false;
    this.#listener?.end();
  }
}
