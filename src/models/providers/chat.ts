// OpenAI's Chat Completions, and the servers that imitate it.
import { type Message, textOf } from "../../record/message.ts";
import type { ToolSpec } from "../../record/schema.ts";
import { isServedBy, type ModelSettings } from "../../settings/model-settings.ts";
import type { Encoding } from "../model.ts";
import { unlessEmpty, type Wire, wireCall } from "../wire.ts";
import { type ChatNative, chatReader } from "./chat-reader.ts";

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
    return [{ role: message.role, content: textOf(message) }];
  }
  const isOwn = message.model === model;
  if (message.role === "tool") {
    return message.results.map(({ call, content }) => ({
      role: "tool",
      tool_call_id: wireCall(call, isOwn).id,
      content: textOf({ content }),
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
    tool_calls: unlessEmpty(
      calls.map((call) => wireCall(call, isOwn)).map(({ id, name, args }, place) => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
        extra_content: native.extraContent?.[place] ?? (place === 0 ? dialect.unsignedCall : undefined),
      })),
    ),
  }];
}

export interface Dialect {
  /** Further fields of the body. */
  fields?: Record<string, unknown>;
  /** An assistant message to put before a user message that follows anything else. */
  filler?: unknown;
  /** A field that every assistant message must have, even when empty. */
  reasoningField?: "reasoning_content";
  /** What stands in for the signature of a call that another model made. */
  unsignedCall?: unknown;
  refusesEmptyText?: boolean;
}

const WITH_USAGE = { stream_options: { include_usage: true } };

function dialectOf(settings: ModelSettings): Dialect {
  const { name, address } = settings;
  // The chat templates of these models insist that user and assistant take turns, whoever serves them.
  const filler = /stral|xtral|gemma/i.test(name) ? { role: "assistant", content: "(no reply)" } : undefined;
  const common = { fields: WITH_USAGE, filler };

  if (isServedBy("openrouter", settings)) {
    const fields = {
      // Left on, this drops the middle of a long conversation and still answers 200.
      plugins: [{ id: "context-compression", enabled: false }],
      cache_control: name.startsWith("anthropic/") ? { type: "ephemeral" } : undefined,
    };
    return { filler, fields: { ...WITH_USAGE, ...fields } };
  }
  if (isServedBy("gemini", settings)) {
    const unsignedCall = { google: { thought_signature: "skip_thought_signature_validator" } };
    return { ...common, unsignedCall, refusesEmptyText: true };
  }
  if (address.hostname === "api.deepseek.com") return { ...common, reasoningField: "reasoning_content" };
  // Mistral sends usage unasked, and refuses fields that it does not know.
  return address.hostname.endsWith(".mistral.ai") ? { filler } : common;
}
