import { callId, jsonLines, type WireFormat, words } from "./wire.ts";

const refusal = (status: number, error: string) => ({ status, code: null, body: { error } });
const line = (fields: object) => ({ message: { role: "assistant", content: "", ...fields }, done: false });

export const ollama: WireFormat = {
  name: "Ollama",
  path: "/api/chat",
  env: (origin) => ({ IVRALO_MODEL: "ollama/scripted", OLLAMA_HOST: origin }),
  events: ({ text, reasoning, calls = [], cutOff, usage }, n) => [
    ...words(reasoning).map((thinking) => line({ thinking })),
    ...words(text).map((content) => line({ content })),
    ...calls.map(({ name, args }, index) =>
      line({ tool_calls: [{ id: callId(n, index), function: { index, name, arguments: args } }] })
    ),
    {
      ...line({}),
      done: true,
      done_reason: cutOff ? "length" : "stop",
      prompt_eval_count: usage.input,
      prompt_eval_cached_count: usage.cached,
      eval_count: usage.output,
    },
  ],
  respond: jsonLines,
  reasoningBack: (reasoning) => reasoning,
  errorEvent: { error: "Overloaded" },
  refusals: {
    rateLimit: refusal(429, "too many requests"),
    busy: refusal(503, "server busy, please try again.  maximum pending requests exceeded"),
    overflow: refusal(400, "the input length exceeds the context length"),
    badRequest: refusal(400, "scripted does not support tools"),
    badKey: refusal(401, "unauthorized"),
    unknownModel: refusal(404, "model 'scripted' not found"),
  },
  read: ({ messages }) =>
    messages.flatMap(({ role, content, thinking, tool_calls = [], tool_call_id }) =>
      role === "tool" ? [["result", tool_call_id, content]] : [
        ...thinking ? [["reasoning", thinking]] : [],
        ...content ? [[role, content]] : [],
        ...tool_calls.map(({ id, function: fn }) => ["call", id, fn.name, fn.arguments]),
      ]
    ),
};
