import { argumentText, callId, eventStream, halves, type WireFormat, words } from "./wire.ts";

function refusal(status: number, type: string, message: string, details?: object) {
  return { status, code: type, body: { type: "error", error: { type, message, details } } };
}

export const messages: WireFormat = {
  name: "Anthropic Messages",
  path: "/v1/messages",
  env: (origin) => ({ IVRALO_MODEL: "anthropic/scripted", IVRALO_BASE_URL: origin }),
  events({ text, reasoning, calls = [], cutOff, usage: { input, output, cached = 0 } }, n) {
    const thinking = [
      { type: "thinking", thinking: "", signature: "" },
      ...words(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
      { type: "signature_delta", signature: `signed_${n}` },
    ];
    const saying = [{ type: "text", text: "" }, ...words(text).map((text) => ({ type: "text_delta", text }))];
    const calling = calls.map(({ name, args }, index) => [
      { type: "tool_use", id: callId(n, index), name, input: {} },
      ...halves(argumentText(args)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ]);
    const blocks = [...reasoning ? [thinking] : [], ...text ? [saying] : [], ...calling];
    const usage = {
      input_tokens: input - cached,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: null,
      output_tokens: 1,
    };
    return [
      {
        type: "message_start",
        message: { id: "msg_1", type: "message", role: "assistant", content: [], usage },
      },
      { type: "ping" },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn" },
        usage: { input_tokens: null, output_tokens: output },
      },
      { type: "message_stop" },
    ];
  },
  respond: (events, requestId = "req_0") => eventStream(events, { "request-id": requestId }),
  requestIdHeader: "request-id",
  reasoningBack: (thinking, n) => ({ type: "thinking", thinking, signature: `signed_${n}` }),
  errorEvent: refusal(529, "overloaded_error", "Overloaded").body,
  refusals: {
    rateLimit: refusal(429, "rate_limit_error", "This request would exceed your rate limit."),
    quota: refusal(429, "rate_limit_error", "Limit reached.", { error_code: "enforced_spend_limit_reached" }),
    busy: refusal(529, "overloaded_error", "Overloaded"),
    overflow: refusal(400, "invalid_request_error", "prompt is too long: 200251 tokens > 200000 maximum"),
    badRequest: refusal(400, "invalid_request_error", "messages: at least one message is required"),
    badKey: refusal(401, "authentication_error", "invalid x-api-key"),
    unknownModel: refusal(404, "not_found_error", "model: scripted"),
  },
  read: ({ system, messages }) =>
    [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) =>
      typeof content === "string" ? [[role, content]] : content.map((block) => {
        if (block.type === "text") return [role, block.text];
        if (block.type === "tool_use") return ["call", block.id, block.name, block.input];
        return block.type === "tool_result"
          ? ["result", block.tool_use_id, block.content]
          : ["reasoning", block];
      })
    ),
};
