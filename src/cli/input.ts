// Standard input: typed lines, and what was piped in.
import { joinBytes } from "../base/bytes.ts";
import { UsageError } from "../base/errors.ts";
import { now, Timeout, untilAborted } from "../base/time.ts";
import { EXIT, stderr } from "./output.ts";

const decoder = new TextDecoder();
let pending: Promise<string | null> | undefined;

async function readOnce(): Promise<string | null> {
  const buffer = new Uint8Array(65_536);
  // A terminal that has been closed gives an error, which is the end of input too.
  const length = await Deno.stdin.read(buffer).catch(() => null);
  return length === null ? null : decoder.decode(buffer.subarray(0, length), { stream: true });
}

/**
 * The next text typed, or null at the end of input or once `signal` aborts. A read cannot be called
 * off, so one that was given up on is kept for the next caller, and no key is lost.
 */
export async function nextInput(signal?: AbortSignal): Promise<string | null> {
  if (signal?.aborted) return null;
  const read = pending ??= readOnce();
  const text = await (signal ? untilAborted(read, signal) : read);
  if (signal?.aborted) return null;
  pending = undefined;
  return text ?? null;
}

/** Shows a prompt and reads a line. Null where none came. */
export type AskLine = (prompt: string, signal?: AbortSignal) => Promise<string | null>;

/** Whether somebody is there to answer a question. */
export function isAttended(): boolean {
  return Deno.stdin.isTerminal() && stderr.isTerminal;
}

/** Leaves the editing of the line to the terminal. */
export const askLine: AskLine = async (prompt, signal) => {
  stderr.write(prompt);
  const line = await nextInput(signal);
  if (line === null) stderr.line("");
  return line;
};

/** Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await askLine(`${question} [y/N] `))?.trim() ?? "");
}

const NOTICE_AFTER_MS = 1000;
const TIMEOUT_MS = 5000;
const MAX_BYTES = 16 * 2 ** 20;

/** What was piped in. Unless `isExpected`, a pipe that stays silent is taken for one that was left open. */
export async function pipedInput(isExpected: boolean): Promise<string> {
  if (!isExpected && Deno.stdin.isTerminal()) return "";
  const notice = new Timeout(NOTICE_AFTER_MS, () => stderr.line("Waiting for piped input…"));
  const silence = Promise.withResolvers<"silent">();
  const timeout = isExpected ? undefined : new Timeout(TIMEOUT_MS, () => silence.resolve("silent"));
  const parts: Uint8Array<ArrayBuffer>[] = [];
  try {
    for (let total = 0;;) {
      const buffer = new Uint8Array(65_536);
      const read = await Promise.race([Deno.stdin.read(buffer), silence.promise]);
      if (read === null) break;
      if (read === "silent") {
        stderr.line(
          "No input came, so the task goes without. To wait for a slow pipe, add - after the task.",
        );
        break;
      }
      timeout?.stop();
      parts.push(buffer.slice(0, read));
      total += read;
      if (total > MAX_BYTES) {
        throw new UsageError("The piped input is over 16 MiB. Save it, and name the file in the task.");
      }
    }
  } finally {
    notice.stop();
    timeout?.stop();
  }
  if (parts.length === 0) return "";
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(joinBytes(parts));
}

const SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** A launcher such as `npx` passes on the Ctrl-C that the terminal has already sent to us. */
const ECHO_MS = 500;

export interface Cancellation extends Disposable {
  signal: AbortSignal;
  /** Aborts `signal`, so that the run can record its end. Asked again, it gives up on that and exits. */
  request(): void;
  /** The request came from the system, which wants the process gone. */
  isTerminating: boolean;
}

/** Turns Ctrl-C and its kin into a request to cancel, until it is disposed of. */
export function cancellation(onCancel?: () => void): Cancellation {
  const controller = new AbortController();
  let requestedAt = Infinity;
  const listeners = SIGNALS.map((name) => {
    const listener = (): void => {
      cancel.isTerminating ||= name !== "SIGINT";
      cancel.request();
    };
    Deno.addSignalListener(name, listener);
    return () => Deno.removeSignalListener(name, listener);
  });
  const cancel: Cancellation = {
    signal: controller.signal,
    isTerminating: false,
    request() {
      if (now() - requestedAt > ECHO_MS) Deno.exit(EXIT.cancelled);
      requestedAt = Math.min(requestedAt, now());
      controller.abort();
      onCancel?.();
    },
    [Symbol.dispose]: () => listeners.forEach((remove) => remove()),
  };
  return cancel;
}
