// Anthropic's Messages API.
import type Anthropic from "@anthropic-ai/sdk";
import { type Message, type Part as Content, textOf } from "../../record/message.ts";
import { type Level, nearest } from "../../settings/effort.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import type { Draft, Ending, Part, Reader, Wire } from "../wire.ts";
import { eventReader, keepParts, partsOf, unlessEmpty, wireCall, wireContent } from "../wire.ts";
import { type Abilities, abilitiesOf, bindsThinking } from "./claude.ts";

/** For the models from before adaptive thinking. */
const THINKING_BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 32_000, max: 48_000 };
/** Thinking uses up `max_tokens`, and must leave this much. */
const MIN_ANSWER_TOKENS = 4096;
const CACHED = { type: "ephemeral" } as const;

const ENDINGS: Partial<Record<Anthropic.StopReason, Ending>> = {
  max_tokens: "cut_off",
  model_context_window_exceeded: "cut_off",
  refusal: "filtered",
  schema_enforcement_failed: "bad_call",
};

export function anthropicWire(
  { id, name }: ModelSettings,
  effort: Level | undefined,
  told?: Anthropic.ModelInfo,
): Wire {
  const abilities = abilitiesOf(name, told);
  return {
    path: "/v1/messages",
    fields: ({ messages, tools }): Omit<Anthropic.MessageCreateParams, "messages"> => ({
      model: name,
      stream: true,
      max_tokens: abilities.maxOutput,
      ...thinkingFields(effort, abilities),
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
    bindsReasoning: bindsThinking(abilities),
    refused: new Set(abilities.isBlind ? ["images"] : []),
    reader,
  };
}

function thinkingFields(
  effort: Level | undefined,
  { thinking, levels, maxOutput }: Abilities,
): Pick<Anthropic.MessageCreateParams, "thinking" | "output_config"> {
  if (thinking === "adaptive") {
    const level = nearest(effort, levels);
    if (level === "none") return { thinking: { type: "disabled" } };
    // Unless they are asked for, thinking and the remarks between tool calls arrive empty.
    return {
      thinking: { type: "adaptive", display: "summarized" },
      output_config: level && { effort: level },
    };
  }
  // Another maker's model behind this API thinks by its own default, until an effort is chosen.
  const level = effort ?? (thinking && "medium");
  if (!level) return {};
  if (level === "none") return { thinking: { type: "disabled" } };
  const budget_tokens = Math.min(THINKING_BUDGETS[level], maxOutput - MIN_ANSWER_TOKENS);
  return { thinking: { type: "enabled", budget_tokens } };
}

function block(part: Content): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  if (part.type === "text") return { type: "text", text: part.text };
  const media_type = part.mediaType as Anthropic.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: part.data } };
}

/** The API joins neighbouring messages of one role by itself. */
function encode(message: Message, model: string): Anthropic.MessageParam[] {
  if (message.role === "system") return [];
  if (message.role === "user") return [{ role: "user", content: wireContent(message.content, block) }];
  const isOwn = message.model === model;
  if (message.role === "tool") {
    const content = message.results.map(({ call, content, failed }): Anthropic.ToolResultBlockParam => ({
      type: "tool_result",
      tool_use_id: wireCall(call, isOwn).id,
      content: wireContent(content, block),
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

  function end({ stop_reason, stop_details }: Pick<Anthropic.Message, "stop_reason" | "stop_details">): void {
    if (!stop_reason) return;
    draft.ending = ENDINGS[stop_reason] ?? "whole";
    draft.refusal = [stop_details?.category, stop_details?.explanation].filter(Boolean).join(": ");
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
        return end(event.delta);
      case "message":
        event.content.forEach(begin);
        count(event.usage);
        return end(event);
    }
  });
}
