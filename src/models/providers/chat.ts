// OpenAI's Chat Completions, and the servers that imitate it.
import type OpenAI from "openai";
import { type Message, type Part, textOf } from "../../record/message.ts";
import type { ToolSpec } from "../../record/schema.ts";
import type { Level } from "../../settings/effort.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import type { Extra } from "../extras.ts";
import type { Encoding } from "../model.ts";
import { cacheKey, dataUrl, imagesOf, unlessEmpty, type Wire, wireCall, wireContent } from "../wire.ts";
import { type Dialect, dialectOf } from "./chat-dialects.ts";
import { type ChatNative, chatReader } from "./chat-reader.ts";

export function chatWire(settings: ModelSettings, effort: Level | undefined): Wire {
  return {
    ...chatEncoding(settings, dialectOf(settings, effort)),
    path: "/chat/completions",
    reader: chatReader,
  };
}

export function chatEncoding(
  { id, name }: Pick<ModelSettings, "id" | "name">,
  dialect: Dialect = {},
): Encoding & Pick<Wire, "refused"> {
  const refused = new Set<Extra>();
  return {
    fields: (prompt) => ({
      model: name,
      stream: true,
      tools: functionTools(prompt.tools.map(dialect.adaptTool ?? ((tool) => tool))),
      ...dialect.fields,
      prompt_cache_key: dialect.takesCacheKey && !refused.has("cacheKey") ? cacheKey(prompt) : undefined,
    }),
    list: "messages",
    encode: (message) => encode(message, id, dialect),
    filler: dialect.filler,
    bindsReasoning: dialect.bindsReasoning,
    refused,
  };
}

export function functionTools(tools: ToolSpec[]): unknown[] | undefined {
  return unlessEmpty(tools.map((tool) => ({ type: "function", function: tool })));
}

function userMessage(content: Part[]): OpenAI.ChatCompletionUserMessageParam {
  return {
    role: "user",
    content: wireContent(
      content,
      (part): OpenAI.ChatCompletionContentPart =>
        part.type === "text"
          ? { type: "text", text: part.text }
          : { type: "image_url", image_url: { url: dataUrl(part) } },
    ),
  };
}

function encode(message: Message, model: string, dialect: Dialect): unknown[] {
  if (message.role === "system") return [{ role: "system", content: textOf(message) }];
  if (message.role === "user") return [userMessage(message.content)];
  const isOwn = message.model === model;
  if (message.role === "tool") {
    const results = message.results.map(({ call, content }): OpenAI.ChatCompletionToolMessageParam => ({
      role: "tool",
      tool_call_id: wireCall(call, isOwn).id,
      content: textOf({ content }),
    }));
    // A tool's message holds only text, and nothing may come between the results of one reply.
    const images = message.results.flatMap(({ call, content }) =>
      imagesOf(content).flatMap((image): Part[] => [
        { type: "text", text: `The result of ${call.name} (${wireCall(call, isOwn).id}) has this image:` },
        image,
      ])
    );
    return images.length > 0
      ? [...results, ...dialect.filler ? [dialect.filler] : [], userMessage(images)]
      : results;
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
