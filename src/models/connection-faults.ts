// The ways in which a request fails without the provider saying why.
import { type Failure, failureOf } from "../record/failure.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { Exchange } from "./model.ts";

export interface Fault extends Pick<Exchange, "retry" | "overflow"> {
  failure: Failure;
  /** The provider's name for the error. */
  code?: string;
}

const TRANSIENT = { cause: "transient" } as const;

export function silenceFault(seconds: number): Fault {
  const message = `The model sent nothing for ${seconds}s. If it is only slow, raise IVRALO_TIMEOUT.`;
  return { failure: { code: "TIMEOUT", message }, retry: { cause: "timeout" } };
}

/** A reply with status 200 that ended before it was whole, or was never a reply. */
export function unreadableFault(start: string, headers: Headers, { address }: ModelSettings): Fault {
  if (headers.get("content-type")?.includes("html")) {
    const message = `${address.origin} answered with a web page, not a model's reply. Check IVRALO_BASE_URL.`;
    return { failure: { code: "PARSE_ERROR", message } };
  }
  const message = start ? "The reply ended before it was complete." : "The server sent an empty reply.";
  return { failure: { code: "UNAVAILABLE", message }, retry: TRANSIENT };
}

/** `fetch` errors have no code, so the wording of their cause is all there is to go by. */
export function connectionFault(error: unknown, { address, provider }: ModelSettings): Fault {
  if (error instanceof SyntaxError) {
    return { failure: { code: "PARSE_ERROR", message: `The reply could not be parsed: ${error.message}` } };
  }
  if (!(error instanceof TypeError)) return { failure: failureOf(error) };
  const cause = error.cause instanceof Error ? error.cause.message : error.message;
  const unavailable = (message: string): Failure => ({ code: "UNAVAILABLE", message });
  if (/refused/i.test(cause)) {
    const mend = provider === "ollama"
      ? "Start Ollama with `ollama serve`, or set OLLAMA_HOST."
      : "Start the server, or check IVRALO_BASE_URL.";
    return { failure: unavailable(`${address.origin} refused the connection. ${mend}`) };
  }
  if (/dns error|certificate|unreachable|InvalidContentType/i.test(cause)) {
    const reason = cause.replace(/^.*\(Connect\): /, "");
    return {
      failure: unavailable(`Cannot reach ${address.origin} (${reason}). Check the address and the network.`),
    };
  }
  return { failure: unavailable(`The connection to ${address.origin} was dropped.`), retry: TRANSIENT };
}
