import { attempt, Failed } from "../base/errors.ts";
import { dirname } from "../base/path.ts";
import { tooLarge } from "./failures.ts";
import { ProcessGroup, type Program } from "./process-group.ts";
import { deserializeMessage, serializeMessage, StdioClientTransport, type Transport } from "./sdk.ts";
import { type Link, MAX_MESSAGE_BYTES, type Server } from "./server.ts";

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
