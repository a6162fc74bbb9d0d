import { OPENAI_REFUSALS } from "./chat.ts";
import { argumentText, callId, eventStream, halves, type WireFormat, words } from "./wire.ts";

const summaryOf = (text: string) => ({ type: "summary_text", text });
const outputText = (text: string) => ({ type: "output_text", text, annotations: [] });

function reasoningBack(text: string, n: number) {
  return { type: "reasoning", summary: [summaryOf(text)], encrypted_content: `sealed_${n}` };
}

// An item: as it opens, the events that fill it, and as it closes.
function reasoningItem(text: string, n: number) {
  const whole = { id: `rs_${n}`, ...reasoningBack(text, n) };
  const filling = [
    { type: "response.reasoning_summary_part.added", part: summaryOf("") },
    ...words(text).map((delta) => ({ type: "response.reasoning_summary_text.delta", delta })),
  ].map((event) => ({ ...event, summary_index: 0 }));
  return { empty: { id: whole.id, type: "reasoning", summary: [] }, filling, whole };
}

function messageItem(text: string, n: number) {
  const whole = { id: `msg_${n}`, type: "message", role: "assistant", content: [outputText(text)] };
  const filling = [
    { type: "response.content_part.added", part: outputText("") },
    ...words(text).map((delta) => ({ type: "response.output_text.delta", delta })),
  ].map((event) => ({ ...event, content_index: 0 }));
  return { empty: { ...whole, content: [] }, filling, whole };
}

function callItem(id: string, name: string, args: string) {
  const whole = { id: `fc_${id}`, type: "function_call", call_id: id, name, arguments: args };
  const filling = halves(args).map((delta) => ({ type: "response.function_call_arguments.delta", delta }));
  return { empty: { ...whole, arguments: "" }, filling, whole };
}

export const responses: WireFormat = {
  name: "OpenAI Responses",
  path: "/v1/responses",
  env: (origin) => ({
    IVRALO_MODEL: "openai/scripted",
    IVRALO_BASE_URL: `${origin}/v1`,
    IVRALO_API: "responses",
  }),
  events({ text, reasoning, calls = [], cutOff, usage }, n) {
    const items = [
      ...reasoning ? [reasoningItem(reasoning, n)] : [],
      ...text ? [messageItem(text, n)] : [],
      ...calls.map(({ name, args }, index) => callItem(callId(n, index), name, argumentText(args))),
    ];
    const response = { id: `resp_${n}`, object: "response", status: "in_progress", output: [] };
    const status = cutOff ? "incomplete" : "completed";
    return [
      { type: "response.created", response },
      ...items.flatMap(({ empty, filling, whole }, output_index) => [
        { type: "response.output_item.added", output_index, item: empty },
        ...filling.map((event) => ({ ...event, output_index, item_id: whole.id })),
        { type: "response.output_item.done", output_index, item: whole },
      ]),
      {
        type: `response.${status}`,
        response: {
          ...response,
          status,
          incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
          output: items.map(({ whole }) => whole),
          usage: {
            input_tokens: usage.input,
            input_tokens_details: { cached_tokens: usage.cached ?? 0 },
            output_tokens: usage.output,
          },
        },
      },
    ].map((event, sequence_number) => ({ ...event, sequence_number }));
  },
  respond: (events, requestId = "req_0") => eventStream(events, { "x-request-id": requestId }),
  requestIdHeader: "x-request-id",
  reasoningBack,
  errorEvent: { type: "error", code: "server_error", message: "Overloaded", param: null },
  refusals: OPENAI_REFUSALS,
  read: ({ instructions, input }) =>
    [{ role: "system", content: instructions }, ...input].map((item) => {
      if (item.type === "reasoning") return ["reasoning", item];
      if (item.type === "function_call") return ["call", item.call_id, item.name, JSON.parse(item.arguments)];
      if (item.type === "function_call_output") return ["result", item.call_id, item.output];
      return [item.role, item.content[0].text ?? item.content];
    }),
};
