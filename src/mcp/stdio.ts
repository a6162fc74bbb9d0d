import { attempt, Failed } from "../base/errors.ts";
import { dirname } from "../base/path.ts";
import { waitAtMost } from "../base/time.ts";
import type { Environment } from "../settings/folders.ts";
import { tooLarge } from "./failures.ts";
import { deserializeMessage, serializeMessage, StdioClientTransport, type Transport } from "./sdk.ts";
import { type Link, MAX_MESSAGE_BYTES, type Server, SHUTDOWN_STEP_MS } from "./server.ts";

const LOG_LENGTH = 4000;
const SHOWN_LOG_LINES = 8;

function programOf({ command = "", args = [], env, environment, file }: Server): Program {
  // Not the workspace, for a server of the user's own: `npx` and its kin obey the files of their folder.
  return { command, args, cwd: dirname(file), env: { ...environment, ...env } };
}

/** The end of what a server wrote to its standard error, which says why it stopped. */
class Log {
  #text = "";
  readonly #decoder = new TextDecoder();

  add = (bytes: Uint8Array): void => {
    this.#text = (this.#text + this.#decoder.decode(bytes, { stream: true })).slice(-LOG_LENGTH);
  };

  ended(how: string): Failed {
    // The first line may be cut, and half of a secret would not be masked.
    const lines = this.#text.split(/\r?\n/).slice(this.#text.length < LOG_LENGTH ? 0 : 1)
      .filter((line) => line.trim() && !/^\s+at /.test(line)).slice(-SHOWN_LOG_LINES);
    return new Failed(
      "UNAVAILABLE",
      [`${how}.${lines.length > 0 ? " Its last words:" : ""}`, ...lines].join("\n"),
    );
  }
}

/** The SDK's own transport shares ivralo's Ctrl-C, and ends `npx` but not the server beneath it. */
const posixLink: Link = (server, lost) => {
  const group = new ProcessGroup(programOf(server));
  const { stdin, stdout, stderr, status } = group.leader;
  const [input, log] = [stdin.getWriter(), new Log()];
  const transport: Transport = {
    start: () => Promise.resolve(void listen()),
    // A write fails only where the server has ended, which is reported with its reason.
    send: (message) => input.write(new TextEncoder().encode(serializeMessage(message))).catch(() => {}),
    close: () => Promise.resolve(transport.onclose?.()),
  };

  // Not the SDK's `ReadBuffer`, whose time grows with the square of a message's size.
  async function listen(): Promise<void> {
    let unfinished = "";
    for await (const text of stdout.pipeThrough(new TextDecoderStream())) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_MESSAGE_BYTES) return lost(tooLarge());
      for (const line of lines) {
        // Many servers let a line of their log slip in.
        const message = attempt(() => deserializeMessage(line));
        if (message) transport.onmessage?.(message);
      }
    }
  }

  const logged = stderr.pipeTo(new WritableStream({ write: log.add }));
  status.then(async ({ code, signal }) => {
    await group.end(logged);
    lost(log.ended(signal ? `was ended by ${signal}` : `exited with status ${code}`));
  });
  return {
    transport,
    end() {
      input.close().catch(() => {});
      return group.end(status);
    },
  };
};

/** The SDK knows how to start `npx.cmd` and its kin. */
const windowsLink: Link = (server, lost) => {
  const maxBufferSize = MAX_MESSAGE_BYTES;
  const transport = new StdioClientTransport({ ...programOf(server), maxBufferSize, stderr: "pipe" });
  const log = new Log();
  transport.stderr?.on("data", log.add);
  transport.onclose = () => lost(log.ended("exited"));
  return { transport, end: () => transport.close() };
};

export const stdioLink: Link = Deno.build.os === "windows" ? windowsLink : posixLink;

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** Waits for its input to close, which happens however ivralo ends. `$0` is the group. */
const LIFELINE = `read -r _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"`;

/** A program and all that it starts: out of reach of the terminal's Ctrl-C, and never outliving ivralo. */
class ProcessGroup {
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
      const advice = /\s/.test(command)
        ? "Put its arguments under args."
        : "Install it, or give its full path.";
      throw new Failed("NOT_FOUND", `needs the program "${command}", which was not found. ${advice}`);
    }
    const args = ["-c", LIFELINE, String(this.leader.pid)];
    this.#lifeline = new Deno.Command("/bin/sh", { args, ...apart, stdout: "null", stderr: "null" }).spawn();
  }

  /** Before each signal, gives `done` a moment to come about. */
  end(done: Promise<unknown>): Promise<void> {
    return this.#ended ??= (async () => {
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        await waitAtMost(SHUTDOWN_STEP_MS, done);
        attempt(() => Deno.kill(-this.leader.pid, signal));
      }
      attempt(() => this.#lifeline.kill("SIGKILL"));
      await Promise.all([this.#lifeline.stdin.close(), this.#lifeline.status, this.leader.status]);
    })();
  }
}
