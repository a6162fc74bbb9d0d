import { argumentText, callId, eventStream, halves, type WireFormat, words } from "./wire.ts";

function refusal(status: number, type: string, code: string | null, message: string) {
  return { status, code: code ?? type, body: { error: { message, type, param: null, code } } };
}

/** The same in both of OpenAI's formats. */
export const OPENAI_REFUSALS = {
  rateLimit: refusal(429, "requests", "rate_limit_exceeded", "Rate limit reached for requests"),
  quota: refusal(429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
  busy: refusal(503, "server_error", "server_is_overloaded", "The server is overloaded."),
  overflow: refusal(400, "invalid_request_error", "context_length_exceeded", "Your input is too long."),
  badRequest: refusal(400, "invalid_request_error", null, "Unknown parameter: 'stream_options'."),
  badKey: refusal(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
  unknownModel: refusal(404, "invalid_request_error", "model_not_found", "`scripted` does not exist."),
};

export function chatChunk(delta: unknown, finish_reason: string | null = null) {
  return { id: "chatcmpl-1", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] };
}

export const chat: WireFormat = {
  name: "Chat Completions",
  path: "/v1/chat/completions",
  env: (origin) => ({ IVRALO_MODEL: "openai/scripted", IVRALO_BASE_URL: `${origin}/v1` }),
  events: ({ text, reasoning, calls = [], cutOff, usage }, n) => [
    chatChunk({ role: "assistant", content: "" }),
    ...words(reasoning).map((reasoning_content) => chatChunk({ reasoning_content })),
    ...words(text).map((content) => chatChunk({ content })),
    ...calls.flatMap(({ name, args }, index) =>
      [
        { index, id: callId(n, index), type: "function", function: { name, arguments: "" } },
        ...halves(argumentText(args)).map((piece) => ({ index, function: { arguments: piece } })),
      ].map((call) => chatChunk({ tool_calls: [call] }))
    ),
    chatChunk({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop"),
    {
      ...chatChunk({}),
      choices: [],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
      },
    },
    "[DONE]",
  ],
  respond: (events, requestId = "req_0") => eventStream(events, { "x-request-id": requestId }),
  requestIdHeader: "x-request-id",
  reasoningBack: (reasoning) => reasoning,
  errorEvent: { error: { message: "Overloaded", type: "server_error", code: null } },
  refusals: OPENAI_REFUSALS,
  read: ({ messages }) =>
    messages.flatMap(({ role, content, reasoning_content, tool_calls = [], tool_call_id }) =>
      role === "tool" ? [["result", tool_call_id, content]] : [
        ...reasoning_content ? [["reasoning", reasoning_content]] : [],
        ...content ? [[role, content]] : [],
        ...tool_calls.map(({ id, function: fn }) => ["call", id, fn.name, JSON.parse(fn.arguments)]),
      ]
    ),
};
