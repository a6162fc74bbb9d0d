// OpenAI's Chat Completions, and the servers that imitate it.
import type { ToolSpec } from "../record/member-step.ts";
import type { Message } from "../record/message.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { type ChatNative, chatReader } from "./chat-reader.ts";
import type { Encoding } from "./model.ts";
import { argumentsObject, bearer, endpoint, type Wire, wireId } from "./wire.ts";

export function chatWire(settings: ModelSettings): Wire {
  const isMistral = settings.address.hostname.endsWith("mistral.ai");
  const { fields, ...encoding } = chatEncoding(settings);
  return {
    ...encoding,
    // Mistral sends usage unasked, and refuses fields that it does not know.
    fields: (prompt) => ({
      ...fields(prompt),
      stream_options: isMistral ? undefined : { include_usage: true },
    }),
    url: endpoint(settings.address, "/chat/completions"),
    headers: bearer(settings.key),
    reader: chatReader,
  };
}

export function chatEncoding({ id, name }: Pick<ModelSettings, "id" | "name">): Encoding {
  return {
    fields: ({ tools }) => ({ model: name, stream: true, tools: functionTools(tools) }),
    list: "messages",
    encode: (message) => encode(message, id),
  };
}

/** Servers refuse an empty list of tools. */
export function functionTools(tools: ToolSpec[]): unknown[] | undefined {
  return tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined;
}

function encode(message: Message, model: string): unknown[] {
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
  const toolCalls = calls.map((call) => ({
    id: wireId(call, isOwn),
    type: "function",
    // Servers parse the arguments that they are sent back, and fail on those that were malformed.
    function: { name: call.name, arguments: JSON.stringify(argumentsObject(call)) },
    extra_content: native.extraContent?.[call.id],
  }));
  return [{
    role: "assistant",
    content: text,
    ...native.reasoningField && { [native.reasoningField]: reasoning ?? "" },
    reasoning_details: native.reasoningDetails,
    tool_calls: toolCalls.length > 0 ? toolCalls : undefined,
  }];
}
