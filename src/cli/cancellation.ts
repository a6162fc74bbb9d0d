import { EXIT } from "./exit.ts";

const SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Until it is disposed of, Ctrl-C aborts `signal`, so that the run can record its end. A second one exits. */
export function cancellation(): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const cancel = (): void => controller.signal.aborted ? Deno.exit(EXIT.cancelled) : controller.abort();
  for (const name of SIGNALS) Deno.addSignalListener(name, cancel);
  return {
    signal: controller.signal,
    [Symbol.dispose]: () => SIGNALS.forEach((name) => Deno.removeSignalListener(name, cancel)),
  };
}
