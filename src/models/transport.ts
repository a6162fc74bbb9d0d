import { CANCELLED } from "../record/failure.ts";
import type { ModelResponse } from "../record/model-step.ts";
import type { Secrets } from "../record/secrets.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { connectionFault, type Fault, silenceFault, unreadableFault } from "./connection-faults.ts";
import type { Exchange, Listener, Model } from "./model.ts";
import { providerFault } from "./provider-faults.ts";
import { Draft, ErrorInReply, type Wire } from "./wire.ts";

const KEPT_BODY_CHARACTERS = 2000;
const READ_ERROR_CHARACTERS = 64_000;
const REQUEST_ID_HEADERS = ["x-request-id", "request-id", "x-generation-id"];

/** Sends a body once, and says what came of it. Nothing that a server does makes it throw. */
export function transport(
  wire: Wire,
  settings: ModelSettings,
  silenceSeconds: number,
  secrets: Secrets,
): Model["send"] {
  return async (body, listener: Listener, signal): Promise<Exchange> => {
    const draft = new Draft(listener);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    let timer = setTimeout(abort, silenceSeconds * 1000);
    let response: ModelResponse | undefined;
    let start = "";

    function failed({ failure, code, ...fault }: Fault): Exchange {
      const { text, reasoning } = draft.reply;
      return {
        ...fault,
        failure: { ...failure, message: secrets.mask(failure.message) },
        response: response && { ...response, code, body: secrets.mask(start).slice(0, KEPT_BODY_CHARACTERS) },
        reply: text || reasoning ? { text, reasoning, calls: [] } : undefined,
        usage: draft.usage,
      };
    }

    signal.addEventListener("abort", abort);
    let headers = new Headers();
    try {
      signal.throwIfAborted();
      const reply = await fetch(wire.url, {
        method: "POST",
        headers: { "content-type": "application/json", ...wire.headers },
        body,
        // Following one would hand the key and the prompt to an address that the user did not choose.
        redirect: "manual",
        signal: stop.signal,
      });
      headers = reply.headers;
      const requestId = REQUEST_ID_HEADERS.map((name) => headers.get(name)).find(Boolean) ?? undefined;
      response = { status: reply.status, requestId };

      const read = wire.reader(draft);
      const decoder = new TextDecoder();
      for await (const chunk of reply.body ?? []) {
        clearTimeout(timer);
        timer = setTimeout(abort, silenceSeconds * 1000);
        const text = decoder.decode(chunk, { stream: true });
        if (start.length < READ_ERROR_CHARACTERS) start += text;
        else if (!reply.ok) break;
        if (reply.ok) read(text);
      }
      if (!reply.ok) return failed(providerFault(reply.status, headers, start, settings));
      read(null);
      if (!draft.finished) return failed(unreadableFault(start, headers, settings));
      return { failure: null, response, reply: draft.reply, usage: draft.usage };
    } catch (error) {
      if (signal.aborted) return failed({ failure: CANCELLED });
      if (error instanceof ErrorInReply) {
        start = error.body;
        return failed(providerFault(200, headers, error.body, settings));
      }
      // The status says more than the way in which the body then broke off.
      if (response && response.status >= 300) {
        return failed(providerFault(response.status, headers, start, settings));
      }
      return failed(stop.signal.aborted ? silenceFault(silenceSeconds) : connectionFault(error, settings));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
}
