import { now } from "../base/time.ts";
import { EXIT } from "./output.ts";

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
