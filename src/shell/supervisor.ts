import { joinBytes, randomHex } from "../base/bytes.ts";
import { attempt, Failed } from "../base/errors.ts";
import { Timeout } from "../base/time.ts";
import type { Environment } from "../settings/folders.ts";
import { KeptOutput } from "./kept-output.ts";
import { type CommandOptions, type CommandResult, deadline, type Programs } from "./shell.ts";
import { KILLED, LIFELINE, quoted, READY, STARTED, supervisorScript } from "./supervisor-script.ts";

/** How to start a supervisor. */
export interface Launch {
  /** The sandbox's program and its arguments, if any. */
  wrapper: string[];
  environment: Environment;
}

const START_MS = 10_000;
const ABORT_MS = 5000;
const STOP_MS = 2000;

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
    const timeout = new Timeout(START_MS, () => supervisor.stop());
    const path = launch.environment.PATH ?? programs.path;
    const { note } = await supervisor.#exchange((token) => supervisorScript(token, root, path));
    timeout.stop();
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

  async run(command: string, options: CommandOptions): Promise<Omit<CommandResult, "confined">> {
    let lastResort: Timeout | undefined;
    using limit = deadline(options, () => {
      // The shell traps this signal, and the rest of its process group ignores it.
      attempt(() => Deno.kill(-this.#child.pid, "SIGURG"));
      lastResort ??= new Timeout(ABORT_MS, () => this.stop());
    });
    if (!this.#hasPipe) this.#renewPipe();
    // A background command lasts as long as what it starts with `&`.
    const script = options.background ? `trap wait EXIT; ${command}` : command;
    const job = quoted(`exec "$0" -c ${quoted(script)} "\${0##*/}"`);
    const { output, note } = await this.#exchange(
      (token) => `__run ${token} ${job} ${randomHex(16)} >&3`,
      options,
    );
    lastResort?.stop();
    // The next command's pipe is made while the model thinks.
    this.#renewPipe();
    return { ...output.result(), exitCode: note ? Number(note) : KILLED, stoppedBy: limit.stoppedBy };
  }

  /** Waits for the end only where a command may have left something running. */
  async stop(): Promise<void> {
    this.isAlive = false;
    this.#input.close().catch(() => {});
    // A command may have frozen the shell.
    const timeout = new Timeout(STOP_MS, () => attempt(() => Deno.kill(-this.#child.pid, "SIGKILL")));
    const ended = this.#ended.then(() => timeout.stop());
    if (this.#hasPipe) await ended;
  }

  #renewPipe(): void {
    this.#send(`__renew_pipe ${crypto.randomUUID()}`);
    this.#hasPipe = true;
  }

  /** Sends a script, and reads up to its closing mark. There is no note if the shell ends before that. */
  #exchange(
    script: (token: string) => string,
    { onOutput, background }: Partial<CommandOptions> = {},
  ): Promise<{ output: KeptOutput; note?: string }> {
    const [token, output] = [crypto.randomUUID(), new KeptOutput(undefined, onOutput)];
    let hasStarted = false;
    return new Promise((resolve) => {
      const end = (note?: string): void => {
        this.#listener = undefined;
        resolve({ output, note });
      };
      const marks = new MarkReader(token, {
        output: (bytes) => hasStarted && (background ? background(bytes) : output.add(bytes)),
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

/** Opens a mark. Output seldom holds it, so that looking for it is quick. */
const SEPARATOR = 0x1e;
const NOTE_LENGTH = 3;

/** Splits a stream into output and marks. A mark is the separator, a random token and a short note. */
export class MarkReader {
  readonly #opening: Uint8Array;
  /** The end of the last chunk, where that may be the start of a mark. */
  #held = new Uint8Array(0);

  constructor(
    token: string,
    private readonly listener: { output(bytes: Uint8Array): void; mark(note: string): void },
  ) {
    this.#opening = new TextEncoder().encode(String.fromCharCode(SEPARATOR) + token);
  }

  read(chunk: Uint8Array): void {
    const bytes = this.#held.length > 0 ? joinBytes([this.#held, chunk]) : chunk;
    let from = 0;
    let at = this.#nextOpening(bytes, from);
    for (let end; (end = at + this.#opening.length + NOTE_LENGTH) <= bytes.length;) {
      this.listener.output(bytes.subarray(from, at));
      this.listener.mark(String.fromCharCode(...bytes.subarray(end - NOTE_LENGTH, end)));
      from = end;
      at = this.#nextOpening(bytes, from);
    }
    this.listener.output(bytes.subarray(from, at));
    this.#held = bytes.slice(at);
  }

  /** Where a mark starts, or as much of one as `bytes` has room for. Else the end. */
  #nextOpening(bytes: Uint8Array, from: number): number {
    for (let at = bytes.indexOf(SEPARATOR, from); at >= 0; at = bytes.indexOf(SEPARATOR, at + 1)) {
      if (this.#opening.every((byte, i) => byte === (bytes[at + i] ?? byte))) return at;
    }
    return bytes.length;
  }
}
