// Anthropic's Messages API.
import type Anthropic from "@anthropic-ai/sdk";
import { type Message, textOf } from "../../record/message.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import type { Draft, Ending, Part, Reader, Wire } from "../wire.ts";
import { eventReader, keepParts, partsOf, unlessEmpty, wireCall } from "../wire.ts";

/** The most that every current model may write. */
const MAX_OUTPUT_TOKENS = 32_000;
const CACHED = { type: "ephemeral" } as const;

const ENDINGS: Partial<Record<Anthropic.StopReason, Ending>> = {
  max_tokens: "cut_off",
  model_context_window_exceeded: "cut_off",
  refusal: "filtered",
  schema_enforcement_failed: "bad_call",
};

export function anthropicWire({ id, name }: ModelSettings): Wire {
  return {
    path: "/v1/messages",
    fields: ({ messages, tools }): Omit<Anthropic.MessageCreateParams, "messages"> => ({
      model: name,
      stream: true,
      max_tokens: MAX_OUTPUT_TOKENS,
      // This marks whichever block is last, so no message has to change from one request to the next.
      cache_control: CACHED,
      tools: unlessEmpty(tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: "object" },
      }))),
      // A mark of its own lets a new conversation find the tools and instructions in the cache.
      system: unlessEmpty(
        messages.flatMap((message) =>
          message.role === "system" && textOf(message).trim()
            ? [{ type: "text", text: textOf(message), cache_control: CACHED }]
            : []
        ),
      ),
    }),
    list: "messages",
    encode: (message) => encode(message, id),
    bindsReasoning: true,
    reader,
  };
}

/** The API joins neighbouring messages of one role by itself. */
function encode(message: Message, model: string): Anthropic.MessageParam[] {
  if (message.role === "system") return [];
  if (message.role === "user") return [{ role: "user", content: textOf(message) }];
  const isOwn = message.model === model;
  if (message.role === "tool") {
    const content = message.results.map(({ call, content, failed }): Anthropic.ToolResultBlockParam => ({
      type: "tool_result",
      tool_use_id: wireCall(call, isOwn).id,
      content: textOf({ content }),
      is_error: failed || undefined,
    }));
    return [{ role: "user", content }];
  }
  const content = partsOf(message, model, "messages").map((part): Anthropic.ContentBlockParam => {
    if ("thought" in part) return part.thought as Anthropic.ContentBlockParam;
    if ("text" in part) return { type: "text", text: part.text };
    const { id, name, args } = wireCall(part.call, isOwn);
    return { type: "tool_use", id, name, input: args };
  });
  return content.length > 0 ? [{ role: "assistant", content }] : [];
}

function reader(draft: Draft): Reader {
  const parts = new Map<number, Part>();
  let usage: Partial<Anthropic.Usage> = {};

  function begin(block: Anthropic.ContentBlock, index: number): void {
    if (block.type === "text") {
      parts.set(index, { text: block.text ?? "" });
      draft.addText(block.text);
    } else if (block.type === "thinking") {
      parts.set(index, { thought: { ...block, thinking: block.thinking ?? "" } });
      draft.addReasoning(block.thinking);
    } else if (block.type === "redacted_thinking") {
      parts.set(index, { thought: block });
    } else if (block.type === "tool_use") {
      const call = draft.addCall(block.id, block.name);
      parts.set(index, { call });
      if (Object.keys(block.input ?? {}).length > 0) draft.addArguments(call, block.input);
    }
  }

  function extend(part: Part, delta: Anthropic.RawContentBlockDelta): void {
    if ("call" in part) {
      if (delta.type === "input_json_delta") draft.addArguments(part.call, delta.partial_json);
    } else if ("text" in part) {
      if (delta.type !== "text_delta") return;
      part.text += delta.text;
      draft.addText(delta.text);
    } else {
      const block = part.thought as Anthropic.ThinkingBlock;
      if (delta.type === "signature_delta") block.signature = delta.signature;
      if (delta.type !== "thinking_delta") return;
      block.thinking += delta.thinking;
      draft.addReasoning(delta.thinking);
    }
  }

  /** Later figures replace earlier ones, and `input_tokens` leaves out what was cached. */
  function count(figures: object | undefined): void {
    usage = { ...usage, ...Object.fromEntries(Object.entries(figures ?? {}).filter(([, n]) => n !== null)) };
    const [cacheRead, cacheWrite] = [
      usage.cache_read_input_tokens ?? 0,
      usage.cache_creation_input_tokens ?? 0,
    ];
    draft.count({
      input: (usage.input_tokens ?? 0) + cacheRead + cacheWrite,
      cacheRead,
      cacheWrite,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details?.thinking_tokens,
    }, usage);
  }

  function end(reason: Anthropic.StopReason | null): void {
    if (!reason) return;
    draft.ending = ENDINGS[reason] ?? "whole";
    keepParts(draft, "messages", [...parts.values()]);
  }

  return eventReader((event: Anthropic.RawMessageStreamEvent | Anthropic.Message) => {
    switch (event.type) {
      case "message_start":
        return count(event.message.usage);
      case "content_block_start":
        return begin(event.content_block, event.index);
      case "content_block_delta": {
        const part = parts.get(event.index);
        return part && extend(part, event.delta);
      }
      case "message_delta":
        count(event.usage);
        return end(event.delta.stop_reason);
      case "message":
        event.content.forEach(begin);
        count(event.usage);
        return end(event.stop_reason);
    }
  });
}
