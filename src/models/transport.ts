import { CANCELLED, Failed } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { slice } from "../base/text.ts";
import { Timeout } from "../base/time.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { RequestFailure } from "./failures.ts";
import {
  connectionFailure,
  endingFailure,
  parseFailure,
  providerFailure,
  silenceFailure,
  unreadableFailure,
} from "./failures.ts";
import { request, withoutCredentials } from "./http.ts";
import type { Exchange, Model } from "./model.ts";
import { Draft, endlessReply, ErrorInReply, type Reader, type Wire } from "./wire.ts";

const KEPT_BODY_CHARACTERS = 2000;
const READ_ERROR_CHARACTERS = 64_000;
const MAX_STREAM_BYTES = 128 * 2 ** 20;
const REQUEST_ID_HEADERS = ["x-request-id", "request-id", "x-generation-id", "apim-request-id"];
/** An overloaded server takes longer to recover than a dropped connection does. */
const OVERLOAD_WAITS_MS = [2000, 6000, 18_000];

/** How far a request got. */
interface Arrival {
  reply?: Response;
  /** The start of the reply's body. */
  start: string;
  /** What ended it early: the connection, or a reader that could not go on. */
  broke?: { by: "connection" | "reader"; error: unknown };
}

/** Sends a body once, and says what came of it. Nothing that a server does makes it throw. */
export function transport(
  wire: Wire,
  model: ModelSettings,
  silenceSeconds: number,
  secrets: Secrets,
): Model["send"] {
  const mask = (text: string): string => secrets.mask(withoutCredentials(text, model));
  let overloadsInARow = 0;

  /** The wait that the server named stands. */
  function retryOf({ retry, isOverloaded }: RequestFailure): Exchange["retry"] {
    if (!retry || !isOverloaded || retry.afterMs !== undefined) return retry;
    const ms = OVERLOAD_WAITS_MS[Math.min(overloadsInARow++, OVERLOAD_WAITS_MS.length - 1)]!;
    return { ...retry, afterMs: Math.round(ms * (1 - Math.random() / 4)) };
  }

  return async (body, listener, signal): Promise<Exchange> => {
    const draft = new Draft(listener);
    using watchdog = new Watchdog(silenceSeconds * 1000, signal);
    const sent = request(model, wire.path, body, watchdog.signal);
    const { reply, start, broke } = await receive(sent, wire.reader(draft), draft, watchdog);
    const said = (): string => mask(broke?.error instanceof ErrorInReply ? broke.error.body : start);

    function failureOfRequest(): RequestFailure | undefined {
      if (signal.aborted) return { failure: CANCELLED };
      // A status says more than the way in which the body then broke off.
      if (reply && (!reply.ok || broke?.error instanceof ErrorInReply)) {
        return providerFailure(reply.ok ? 200 : reply.status, reply.headers, said(), model, body);
      }
      if (draft.ending) return endingFailure(draft.ending, draft.refusal);
      if (watchdog.signal.aborted) return silenceFailure(silenceSeconds);
      if (!broke) return unreadableFailure(start, reply?.headers ?? new Headers(), model);
      const isUnparsed = broke.by === "reader" && !(broke.error instanceof Failed);
      return isUnparsed ? parseFailure(broke.error) : connectionFailure(broke.error, model);
    }

    const requestId = REQUEST_ID_HEADERS.map((name) => reply?.headers.get(name)).find(Boolean) ?? undefined;
    const response = reply && { status: reply.status, requestId };
    if (draft.ending === "cut_off") draft.reply.cutOff = true;
    const failed = failureOfRequest();
    if (!failed?.isOverloaded) overloadsInARow = 0;
    if (!failed) return { failure: null, response, reply: draft.reply, usage: draft.usage };

    const { failure, code, overflow, refused } = failed;
    if (refused) wire.refused.add(refused);
    const { text, reasoning, cutOff } = draft.reply;
    return {
      failure: { ...failure, message: mask(failure.message) },
      retry: retryOf(failed),
      overflow,
      response: response && { ...response, code, body: slice(said(), 0, KEPT_BODY_CHARACTERS) },
      reply: draft.characters > 0 ? { text, reasoning, calls: [], cutOff } : undefined,
      usage: draft.usage,
    };
  };
}

async function receive(
  sent: Promise<Response>,
  read: Reader,
  draft: Draft,
  watchdog: Watchdog,
): Promise<Arrival> {
  const arrival: Arrival = { start: "" };
  // Left to itself, Deno's decoder drops a byte order mark from the middle of a reply too.
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let bytes = 0;

  function take(text: string | null): boolean {
    try {
      if (bytes > MAX_STREAM_BYTES) throw endlessReply();
      read(text);
    } catch (error) {
      // What does not parse at the very end was cut short, which is no fault of the format.
      if (text !== null || !(error instanceof SyntaxError)) arrival.broke = { by: "reader", error };
    }
    return !arrival.broke;
  }

  try {
    const { ok, body, headers } = arrival.reply = await sent;
    const isReply = ok && !headers.get("content-type")?.includes("html");
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      let text = decoder.decode(chunk, { stream: true });
      if (!arrival.start) text = text.replace(/^\ufeff/, "");
      if (arrival.start.length < READ_ERROR_CHARACTERS) arrival.start += text;
      else if (!isReply) break;
      if (isReply && !take(text)) return arrival;
      watchdog.heard(draft.characters, draft.ending !== undefined);
    }
    take(null);
  } catch (error) {
    arrival.broke ??= { by: "connection", error };
  }
  return arrival;
}

/** Some servers send only keep-alives while their model thinks, so those count, but for this many silences. */
const MAX_IDLE_SILENCES = 5;
/** After a whole reply only its usage may still come. */
const LINGER_MS = 3000;

/** Aborts a request that has gone silent, or that the user has cancelled. */
class Watchdog {
  readonly #stop = new AbortController();
  readonly #abort = (): void => this.#stop.abort();
  readonly signal = this.#stop.signal;
  readonly #silence: Timeout;
  readonly #idleness: Timeout;
  #written = 0;

  constructor(private silenceMs: number, private cancel: AbortSignal) {
    this.#silence = new Timeout(silenceMs, this.#abort);
    this.#idleness = new Timeout(MAX_IDLE_SILENCES * silenceMs, this.#abort);
    cancel.addEventListener("abort", this.#abort);
    if (cancel.aborted) this.#abort();
  }

  /** Notes that bytes came, after which the model has `written` so much in all. */
  heard(written: number, isWhole: boolean): void {
    if (written > this.#written) this.#idleness.set(MAX_IDLE_SILENCES * this.silenceMs);
    this.#written = written;
    this.#silence.set(isWhole ? Math.min(LINGER_MS, this.silenceMs) : this.silenceMs);
  }

  [Symbol.dispose](): void {
    this.#silence.stop();
    this.#idleness.stop();
    this.cancel.removeEventListener("abort", this.#abort);
  }
}
