// OpenAI's Chat Completions, and the servers that imitate it.
import type { ToolSpec } from "../record/member-step.ts";
import type { Message } from "../record/message.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { type Dialect, dialectOf } from "./chat-dialects.ts";
import { type ChatNative, chatReader } from "./chat-reader.ts";
import type { Encoding } from "./model.ts";
import { unlessEmpty, type Wire, wireArguments, wireId, wireName } from "./wire.ts";

export function chatWire(settings: ModelSettings): Wire {
  return { ...chatEncoding(settings, dialectOf(settings)), path: "/chat/completions", reader: chatReader };
}

export function chatEncoding(
  { id, name }: Pick<ModelSettings, "id" | "name">,
  dialect: Dialect = {},
): Encoding {
  return {
    fields: ({ tools }) => ({ model: name, stream: true, tools: functionTools(tools), ...dialect.fields }),
    list: "messages",
    encode: (message) => encode(message, id, dialect),
    filler: dialect.filler,
  };
}

export function functionTools(tools: ToolSpec[]): unknown[] | undefined {
  return unlessEmpty(tools.map((tool) => ({ type: "function", function: tool })));
}

function encode(message: Message, model: string, dialect: Dialect): unknown[] {
  if (message.role === "system" || message.role === "user") {
    return [{ role: message.role, content: message.text }];
  }
  const isOwn = message.model === model;
  if (message.role === "tool") {
    return message.results.map(({ call, text }) => ({
      role: "tool",
      tool_call_id: wireId(call, isOwn),
      content: text,
    }));
  }
  const { text, reasoning, calls } = message.reply;
  const native = (isOwn && message.reply.native || {}) as ChatNative;
  const reasoningField = dialect.reasoningField ?? native.reasoningField;
  return [{
    role: "assistant",
    content: text || (dialect.refusesEmptyText ? null : ""),
    ...reasoningField && { [reasoningField]: isOwn && reasoning || "" },
    reasoning_details: native.reasoningDetails,
    tool_calls: unlessEmpty(calls.map((call, place) => ({
      id: wireId(call, isOwn),
      type: "function",
      function: { name: wireName(call), arguments: JSON.stringify(wireArguments(call)) },
      extra_content: native.extraContent?.[place] ?? (place === 0 ? dialect.unsignedCall : undefined),
    }))),
  }];
}
