// OpenAI's Responses API, with nothing stored at OpenAI: each request carries the whole conversation.
import type OpenAI from "openai";
import { type Message, type Part as Content, textOf } from "../../record/message.ts";
import type { Call } from "../../record/schema.ts";
import type { Level } from "../../settings/effort.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import type { Extra } from "../extras.ts";
import type { Draft, Part, Reader, Wire } from "../wire.ts";
import {
  cacheKey,
  dataUrl,
  ErrorInReply,
  eventReader,
  keepParts,
  partsOf,
  unlessEmpty,
  wireCall,
  wireContent,
} from "../wire.ts";
import { gptEffort, gptVersion } from "./gpt.ts";

type InputItem = OpenAI.Responses.ResponseInputItem;
type Item = OpenAI.Responses.ResponseOutputItem;

export function responsesWire({ id, name }: ModelSettings, level: Level | undefined): Wire {
  // The models from before reasoning refuse to be asked for it.
  const refused = new Set<Extra>(/^(ft:)?(gpt-[34]|chatgpt)/.test(name) ? ["reasoning"] : []);
  // Several do not reason at all unless they are asked to. The pro and chat models have levels of their own.
  const effort = gptEffort(
    name,
    level ?? (gptVersion(name) && !/-(pro|chat)/.test(name) ? "medium" : undefined),
  );
  return {
    path: "/responses",
    fields: (prompt): OpenAI.Responses.ResponseCreateParams => ({
      model: name,
      stream: true,
      store: false,
      ...!refused.has("reasoning") && {
        include: ["reasoning.encrypted_content"],
        reasoning: { effort, summary: refused.has("summary") || effort === "none" ? undefined : "auto" },
      },
      prompt_cache_key: refused.has("cacheKey") ? undefined : cacheKey(prompt),
      // Strict schemas may have no optional arguments.
      tools: unlessEmpty(prompt.tools.map((tool) => ({ type: "function", ...tool, strict: false }))),
      instructions: prompt.messages.filter((message) => message.role === "system").map(textOf)[0],
    }),
    list: "input",
    encode: (message) => encode(message, id),
    refused,
    reader,
  };
}

function inputPart(part: Content): OpenAI.Responses.ResponseInputText | OpenAI.Responses.ResponseInputImage {
  if (part.type === "text") return { type: "input_text", text: part.text };
  return { type: "input_image", image_url: dataUrl(part), detail: "auto" };
}

/** Items go back without their own ids, which OpenAI would look up in what it has not stored. */
function encode(message: Message, model: string): object[] {
  if (message.role === "system") return [];
  if (message.role === "user") {
    return [{ role: "user", content: wireContent(message.content, inputPart) } satisfies InputItem];
  }
  const isOwn = message.model === model;
  if (message.role === "tool") {
    return message.results.map(({ call, content }): InputItem => ({
      type: "function_call_output",
      call_id: wireCall(call, isOwn).id,
      output: wireContent(content, inputPart),
    }));
  }
  return partsOf(message, model, "responses").map((part) => {
    if ("thought" in part) return part.thought;
    if ("text" in part) {
      const content = [{ type: "output_text", text: part.text }];
      return { type: "message", role: "assistant", phase: part.phase, content };
    }
    const { id, name, args } = wireCall(part.call, isOwn);
    return { type: "function_call", call_id: id, name, arguments: JSON.stringify(args) } satisfies InputItem;
  });
}

function reader(draft: Draft): Reader {
  const parts: Part[] = [];
  /** Calls that have begun. A server may never close one that it cuts off. */
  const calls = new Map<string, Call>();
  let latestCall: Call | undefined;
  let closedItems = 0;

  function callFor({ call_id, name }: OpenAI.Responses.ResponseFunctionToolCall): Call {
    return latestCall = calls.getOrInsertComputed(call_id, () => draft.addCall(call_id, name));
  }

  /** A closed item has the last word: its pieces were only for showing it as it came. */
  function close(item: Item): void {
    closedItems++;
    if (item.type === "function_call") {
      const call = Object.assign(callFor(item), { name: item.name, arguments: item.arguments ?? "" });
      parts.push({ call });
    } else if (item.type === "message") {
      const text = item.content.map((each) => each.type === "refusal" ? each.refusal : each.text).join("");
      parts.push({ text, phase: item.phase ?? undefined });
    } else if (item.type === "reasoning" && (item.encrypted_content || item.content?.length)) {
      const { type, summary, content, encrypted_content } = item;
      parts.push({ thought: { type, summary, content, encrypted_content } });
    }
  }

  function end(response: OpenAI.Responses.Response): void {
    const { usage, error, status, output, incomplete_details } = response;
    if (usage) {
      draft.count({
        input: usage.input_tokens,
        cacheRead: usage.input_tokens_details?.cached_tokens,
        cacheWrite: usage.input_tokens_details?.cache_write_tokens,
        output: usage.output_tokens,
        reasoning: usage.output_tokens_details?.reasoning_tokens,
      }, usage);
    }
    if (status === "failed") throw new ErrorInReply(JSON.stringify({ error: error ?? "The reply failed" }));
    if (closedItems === 0) output?.forEach(close);
    if (!draft.reply.text) { for (const part of parts) if ("text" in part) draft.addText(part.text); }
    const isFiltered = incomplete_details?.reason === "content_filter";
    draft.ending = isFiltered ? "filtered" : status === "incomplete" ? "cut_off" : "whole";
    const isAllClosed = parts.filter((part) => "call" in part).length === calls.size;
    if (isAllClosed) keepParts(draft, "responses", parts);
  }

  return eventReader((event: OpenAI.Responses.ResponseStreamEvent | OpenAI.Responses.Response) => {
    if (!("type" in event)) return event.object === "response" ? end(event) : undefined;
    switch (event.type) {
      case "response.output_item.added":
        if (event.item.type === "function_call") callFor(event.item);
        else if (event.item.type === "message" && draft.reply.text) draft.addText("\n\n");
        return;
      case "response.output_text.delta":
      case "response.refusal.delta":
        return draft.addText(event.delta);
      case "response.reasoning_summary_part.added":
        return draft.addReasoning(draft.reply.reasoning && "\n\n");
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        return draft.addReasoning(event.delta);
      case "response.function_call_arguments.delta":
        return latestCall && draft.addArguments(latestCall, event.delta);
      case "response.output_item.done":
        return close(event.item);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return end(event.response);
    }
  });
}
