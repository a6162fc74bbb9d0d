// The ways in which a request fails without the provider saying why.
import { type Failure, failureOf, fetchCause } from "../record/failure.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { Ending } from "./draft.ts";
import type { Exchange } from "./model.ts";

export interface Fault extends Pick<Exchange, "retry" | "overflow"> {
  failure: Failure;
  /** The provider's name for the error. */
  code?: string;
}

export const UNPARSED_CALL = "The model wrote a tool call that does not parse.";

const TRANSIENT = { cause: "transient" } as const;

export function silenceFault(seconds: number): Fault {
  const message = `The model sent nothing for ${seconds}s. If it is only slow, raise IVRALO_TIMEOUT.`;
  return { failure: { code: "TIMEOUT", message }, retry: { cause: "timeout" } };
}

/** What to check where an address answers, but not as a model's API does. */
export function addressMend({ address, api }: ModelSettings): string {
  if (api === "ollama") return "Check OLLAMA_HOST and IVRALO_BASE_URL.";
  const lacksVersion = api !== "messages" && !/\/v\d/.test(address.pathname);
  if (lacksVersion) return `Most servers need /v1 at the end of IVRALO_BASE_URL: ${address.origin}/v1`;
  return `Check IVRALO_BASE_URL${api === "responses" ? ", or try IVRALO_API=chat" : ""}.`;
}

/** A reply with status 200 that ended before it was whole, or was never a reply. */
export function unreadableFault(start: string, headers: Headers, model: ModelSettings): Fault {
  if (headers.get("content-type")?.includes("html")) {
    const message = `${model.address.origin} answered with a web page. ${addressMend(model)}`;
    return { failure: { code: "PARSE_ERROR", message } };
  }
  const message = start
    ? "The reply ended before it was complete."
    : "The server sent an empty reply. Some do when the context is too large: check IVRALO_CONTEXT.";
  return { failure: { code: "UNAVAILABLE", message }, retry: TRANSIENT };
}

/** Why a reply that the provider calls finished cannot be used, if so. */
export function endingFault(ending: Ending): Fault | undefined {
  if (ending === "filtered") {
    const message = "The provider's content filter stopped the reply. Reword the task, or try another model.";
    return { failure: { code: "REFUSED_BY_POLICY", message } };
  }
  if (ending === "bad_call") return { failure: { code: "PARSE_ERROR", message: UNPARSED_CALL } };
}

/** A reader tripped: the reply is not JSON, or not in the shape that its format has. */
export function parseFault(error: unknown): Fault {
  const { message } = failureOf(error);
  return { failure: { code: "PARSE_ERROR", message: `The reply could not be parsed: ${message}` } };
}

/** `fetch` errors have no code, so the wording of their cause is all there is to go by. */
export function connectionFault(error: unknown, { address, provider }: ModelSettings): Fault {
  if (!(error instanceof TypeError)) return { failure: failureOf(error) };
  const cause = fetchCause(error);
  const unavailable = (message: string): Failure => ({ code: "UNAVAILABLE", message });
  if (/refused/i.test(cause)) {
    const mend = provider === "ollama"
      ? "Start Ollama with `ollama serve`, or set OLLAMA_HOST."
      : "Start the server, or check IVRALO_BASE_URL.";
    return { failure: unavailable(`${address.origin} refused the connection. ${mend}`) };
  }
  if (/dns error|certificate|unreachable|InvalidContentType|are blocked/i.test(cause)) {
    return {
      failure: unavailable(`Cannot reach ${address.origin} (${cause}). Check the address and the network.`),
    };
  }
  return { failure: unavailable(`The connection to ${address.origin} was dropped.`), retry: TRANSIENT };
}
