// Why a request failed: its failure code, whether to try again, and what to tell the user.
import { type Failure, type FailureCode, failureOf, fetchCause } from "../base/errors.ts";
import { slice } from "../base/text.ts";
import { isLoopback } from "../settings/address.ts";
import { type ModelSettings, PROVIDERS } from "../settings/model-settings.ts";
import { networkAdvice } from "../settings/network.ts";
import { type Extra, refusedExtra } from "./extras.ts";
import type { Exchange } from "./model.ts";
import { requestedWaitMs, resetMs, waitInWords } from "./waits.ts";
import type { Ending } from "./wire.ts";

export interface RequestFailure extends Pick<Exchange, "retry" | "overflow"> {
  failure: Failure;
  /** The provider's name for the error. */
  code?: string;
  isOverloaded?: boolean;
  /** What the next request has to leave out. */
  refused?: Extra;
}

const UNPARSED_CALL = "The model wrote a tool call that does not parse.";

const TRANSIENT = { cause: "transient" } as const;

export function silenceFailure(seconds: number): RequestFailure {
  const message = `The model sent nothing for ${seconds}s. If it is only slow, raise IVRALO_TIMEOUT.`;
  return { failure: { code: "TIMEOUT", message }, retry: { cause: "timeout" } };
}

/** What to check where an address answers, but not as a model's API does. */
export function addressAdvice({ address, api }: ModelSettings): string {
  if (api === "ollama") return "Check OLLAMA_HOST and IVRALO_BASE_URL.";
  const lacksVersion = api !== "messages" && !/\/v\d/.test(address.pathname);
  if (lacksVersion) return `Most servers need /v1 at the end of IVRALO_BASE_URL: ${address.origin}/v1`;
  return `Check IVRALO_BASE_URL${api === "responses" ? ", or try IVRALO_API=chat" : ""}.`;
}

/** A reply with status 200 that ended before it was whole, or was never a reply. */
export function unreadableFailure(start: string, headers: Headers, model: ModelSettings): RequestFailure {
  if (headers.get("content-type")?.includes("html")) {
    const message = `${model.address.origin} answered with a web page. ${addressAdvice(model)}`;
    return { failure: { code: "PARSE_ERROR", message } };
  }
  const message = start
    ? "The reply ended before it was complete."
    : "The server sent an empty reply. Some do when the context is too large: check IVRALO_CONTEXT.";
  return { failure: { code: "UNAVAILABLE", message }, retry: TRANSIENT };
}

/** Why a reply that the provider calls finished cannot be used, if so. */
export function endingFailure(ending: Ending, refusal?: string): RequestFailure | undefined {
  if (ending === "filtered") {
    const message =
      `The provider's content filter stopped the reply${refusal ? ` (${oneLine(refusal)})` : ""}. ` +
      "Reword the task, or try another model.";
    return { failure: { code: "REFUSED_BY_POLICY", message } };
  }
  if (ending === "bad_call") return { failure: { code: "PARSE_ERROR", message: UNPARSED_CALL } };
}

/** A reader tripped: the reply is not JSON, or not in the shape that its format has. */
export function parseFailure(error: unknown): RequestFailure {
  const { message } = failureOf(error);
  return { failure: { code: "PARSE_ERROR", message: `The reply could not be parsed: ${message}` } };
}

/** `fetch` errors have no code, so the wording of their cause is all there is to go by. */
export function connectionFailure(error: unknown, { address, provider }: ModelSettings): RequestFailure {
  if (!(error instanceof TypeError)) return { failure: failureOf(error) };
  const cause = fetchCause(error);
  const unavailable = (message: string): Failure => ({ code: "UNAVAILABLE", message });
  const onTheWay = networkAdvice(address, cause);
  if (!onTheWay && /refused/i.test(cause)) {
    const advice = provider === "ollama"
      ? "Start Ollama with `ollama serve`, or set OLLAMA_HOST."
      : "Start the server, or check IVRALO_BASE_URL.";
    return { failure: unavailable(`${address.origin} refused the connection. ${advice}`) };
  }
  if (
    /refused|dns error|certificate|authentication|unreachable|InvalidContentType|are blocked/i.test(cause)
  ) {
    const advice = onTheWay ?? "Check the address and the network.";
    return { failure: unavailable(`Cannot reach ${address.origin} (${cause}). ${advice}`) };
  }
  const message = `The connection to ${address.origin} was dropped. ${onTheWay ?? ""}`.trim();
  return { failure: unavailable(message), retry: TRANSIENT };
}

const MAX_WAIT_MS = 60_000;

const OVERFLOW =
  /context_length_exceeded|exceed_context_size|context (length|window|size|limit)|(prompt|context|input) (is )?too (long|large)|too many (input )?tokens|input token count|trying to keep the first|reduce the length of the messages|maximum prompt length|range of input length|exceeded model token limit|maximum allowed input length|exceeds max length/i;
const NO_MONEY =
  /insufficient_quota|credit_balance|(spend|usage)_limit|billing_error|credit balance is too low|API usage limits|PerDay/i;
const NO_MEMORY = /requires more system memory|out of memory|(unable|failed) to allocate/i;
const BAD_TOOL_CALL = /invalid tool call|(error|failed) (parsing|to parse) tool call|tool_use_failed/i;
const BAD_KEY = /api[ _]key (is )?not valid|api_key_invalid/i;

/** The status that an error inside a 200 would have had, going by its words. */
const STATUS_BY_WORDS: [RegExp, number][] = [
  [/rate.?limit|slow_down|too many requests/i, 429],
  [/authentication|invalid_api_key|unauthorized/i, 401],
  [/permission_error/i, 403],
  [/not_found|model .* not found|unexpected endpoint/i, 404],
  [/invalid_request|invalid_prompt|invalid_argument/i, 400],
];

/** What to do about a 400, by its words. */
const ADVICE: [RegExp, string][] = [
  [
    /does not support (tools|chat)|tool.choice|--jinja/i,
    "ivralo needs a model and a server that can call tools.",
  ],
  [/v1\/responses|tools with reasoning_effort/i, "Set IVRALO_API=responses."],
  [/anthropic-workspace-id/i, "Set ANTHROPIC_WORKSPACE_ID to your workspace's id (wrkspc_…)."],
  [/effort|think(ing)?[ _.](value|level|type)/i, "Choose another effort, or auto."],
  [/tools.*(too long|maximum)/i, "Give the member fewer tools, with `tools` in ivralo.json."],
];

interface ProviderError {
  message: string;
  code?: string;
  status?: number;
}

/** Reads the error shapes of all providers: nested or flat, a string or an object, alone or in an array. */
function readError(body: string): ProviderError {
  type Fields = {
    error?: Fields | string;
    message?: unknown;
    detail?: unknown;
    metadata?: { error_type?: unknown; raw?: unknown };
    code?: unknown;
    type?: unknown;
    status?: unknown;
  };
  let outer: Fields | null | undefined;
  try {
    outer = [JSON.parse(body)].flat()[0];
  } catch {
    return { message: body.trimStart().startsWith("<") ? "" : body };
  }
  // Ollama passes its engine's error on as a string of JSON.
  if (typeof outer?.error === "string") return readError(outer.error);
  const { detail, message = detail, code, type, status, metadata } = outer?.error ?? outer ?? {};
  // OpenRouter says only "Provider returned error", and keeps the provider's own beside that.
  const raw = metadata?.raw &&
    (typeof metadata.raw === "string" ? metadata.raw : JSON.stringify(metadata.raw));
  const cause = typeof raw === "string" && readError(raw).message;
  return {
    message: typeof message !== "string" ? body : cause ? `${message}: ${cause}` : message,
    code: [code, type, status, metadata?.error_type].find((each) => typeof each === "string") ??
      code?.toString(),
    status: typeof code === "number" && code >= 400 && code < 600 ? code : undefined,
  };
}

function oneLine(text: string): string {
  return slice(text.trim().replace(/\s+/g, " "), 0, 300).replace(/\.$/, "");
}

/** `sent` is the request's body, where the request could be made again without a part of it. */
export function providerFailure(
  httpStatus: number,
  headers: Headers,
  body: string,
  model: ModelSettings,
  sent?: Uint8Array,
): RequestFailure {
  const error = readError(body);
  const status = httpStatus !== 200
    ? httpStatus
    : error.status ?? STATUS_BY_WORDS.find(([words]) => words.test(body))?.[1] ?? 500;
  const said = oneLine(error.message) || `HTTP ${httpStatus}`;
  const failed = (code: FailureCode, advice: string): RequestFailure => ({
    failure: { code, message: `${model.id}: ${said}. ${advice}`.trim() },
    code: error.code,
  });

  const waitMs = requestedWaitMs(headers, body);
  const renewsInMs = Math.max(waitMs ?? 0, status === 429 && resetMs(headers, body) || 0);

  if (status === 402 || NO_MONEY.test(body)) {
    const wait = renewsInMs > MAX_WAIT_MS ? ` ${waitInWords(renewsInMs)}` : "";
    const advice =
      `The account's quota is spent: add credit, raise its limit or wait${wait} for it to renew.`;
    return failed("RESOURCE_EXHAUSTED", advice);
  }
  if (model.api === "ollama" && NO_MEMORY.test(body)) {
    return failed(
      "RESOURCE_EXHAUSTED",
      "Lower IVRALO_CONTEXT, as a window takes memory, or use a smaller model.",
    );
  }
  if (status !== 429 && OVERFLOW.test(body)) {
    const advice = "The context is too large for the model: `ivralo run -c` goes on with a shortened one.";
    return { ...failed("RESOURCE_EXHAUSTED", advice), overflow: true };
  }
  if (BAD_TOOL_CALL.test(body)) return failed("PARSE_ERROR", UNPARSED_CALL);
  // llama.cpp refuses an image with 500, and OpenRouter with 404.
  const refused = sent && [400, 404, 415, 422, 500].includes(status) && refusedExtra(error.message, sent);
  if (refused) {
    const retry = { cause: "transient", afterMs: 0 } as const;
    return {
      ...failed("INVALID_ARGUMENT", `Going on without ${refused.name}.`),
      retry,
      refused: refused.extra,
    };
  }
  if (status === 413 || /request too large/i.test(body)) {
    return failed(
      "RESOURCE_EXHAUSTED",
      "The request is larger than the provider takes: lower IVRALO_CONTEXT.",
    );
  }
  // A proxy answers for a server that it cannot reach, and not in the form of a provider's error.
  const proxyAdvice = status !== 429 && !error.code && networkAdvice(model.address, "");
  const serverSays = headers.get("x-should-retry");
  if (status === 408 || status === 429 || status >= 500 || serverSays === "true" && status > 400) {
    const code = status === 429 ? "RATE_LIMITED" : status === 408 ? "TIMEOUT" : "UNAVAILABLE";
    // A limit that renews bit by bit lets a request through long before it is whole again.
    const longestMs = waitMs ?? renewsInMs;
    if (longestMs > MAX_WAIT_MS) {
      return failed(code, `The provider asks for a wait of ${waitInWords(longestMs)}: try again then.`);
    }
    const cause = status === 408 ? "timeout" : "transient";
    return {
      ...failed(code, proxyAdvice || "Try again in a while."),
      retry: serverSays === "false" ? undefined : { cause, afterMs: waitMs ?? (renewsInMs || undefined) },
      isOverloaded: status === 503 || status === 529 || /overloaded/i.test(body),
    };
  }
  if (proxyAdvice && (status === 403 || status === 407)) return failed("PERMISSION_DENIED", proxyAdvice);
  if (status === 401 || BAD_KEY.test(body)) {
    const where = !model.key && isLoopback(model.address) ? " in the same place as the address" : "";
    const setKey = `Set a valid ${PROVIDERS[model.provider].keys[0]} or IVRALO_API_KEY${where}.`;
    return failed("UNAUTHENTICATED", body.includes("signin_url") ? "Run `ollama signin`." : setKey);
  }
  if (status === 403) return failed("PERMISSION_DENIED", "Check that the key may use this model.");
  if (status === 404 || status === 405) {
    if (!/model|deployment/i.test(said + error.code)) return failed("NOT_FOUND", addressAdvice(model));
    const advice = model.api === "ollama"
      ? `Get it with \`ollama pull ${model.name}\`.`
      : "Check the model's name.";
    return failed("NOT_FOUND", model.origin ? `${advice} It is set in ${model.origin}.` : advice);
  }
  if (status < 400) {
    return failed("INVALID_ARGUMENT", "Redirects are not followed: set IVRALO_BASE_URL to the new address.");
  }
  const advice = ADVICE.find(([words]) => words.test(body))?.[1];
  return failed("INVALID_ARGUMENT", advice ?? "`ivralo trace --request last` shows what was sent.");
}
