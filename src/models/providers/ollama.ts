// Ollama's own chat API. Its OpenAI-style one has no way to turn silent truncation off.
import { untilAborted } from "../../base/time.ts";
import { type Message, type Part, textOf } from "../../record/message.ts";
import { type Level, nearest } from "../../settings/effort.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import type { Exchange, Model } from "../model.ts";
import { type Draft, ErrorInReply, imagesOf, unlessEmpty, type Wire, wireCall } from "../wire.ts";
import { functionTools } from "./chat.ts";
import type { Description } from "./ollama-server.ts";
import { ThinkTags } from "./think-tags.ts";

const MIN_BYTES_PER_TOKEN = 3;

interface Line {
  error?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  prompt_eval_cached_count?: number;
  eval_count?: number;
}

export function ollamaWire(
  settings: ModelSettings,
  effort: Level | undefined,
  { window, capabilities }: Description,
): Wire {
  // Left out, thinking is on. Any other model refuses to be asked for it.
  const level = capabilities?.includes("thinking")
    ? nearest(effort, ["none", "low", "medium", "high", "max"])
    : undefined;
  return {
    path: "/api/chat",
    fields: ({ tools }) => ({
      model: settings.name,
      stream: true,
      // Left on, these drop the start of a long conversation and still answer 200.
      truncate: false,
      shift: false,
      think: level === "none" ? false : level,
      options: { num_ctx: window },
      tools: functionTools(tools),
    }),
    list: "messages",
    encode: (message) => encode(message, settings.id),
    refused: new Set(capabilities?.includes("vision") === false ? ["images"] : []),
    reader(draft) {
      const content = new ThinkTags(draft);
      let unfinished = "";
      return (text) => {
        // The last line may lack its newline.
        const lines = (text ?? "\n").split("\n");
        lines[0] = unfinished + lines[0];
        unfinished = lines.pop() ?? "";
        for (const line of lines) if (line.trim()) readLine(line, draft, content);
      };
    },
  };
}

function wireContent(content: Part[]): { content: string; images?: string[] } {
  return {
    content: textOf({ content: content.filter((part) => part.type === "text") }),
    images: unlessEmpty(imagesOf(content).map(({ data }) => data)),
  };
}

function encode(message: Message, model: string): unknown[] {
  if (message.role === "system" || message.role === "user") {
    return [{ role: message.role, ...wireContent(message.content) }];
  }
  const isOwn = message.model === model;
  if (message.role === "tool") {
    return message.results.map(({ call, content }) => ({
      role: "tool",
      ...wireContent(content),
      tool_name: call.name,
      tool_call_id: wireCall(call, isOwn).id,
    }));
  }
  const { text, reasoning, calls } = message.reply;
  const toolCalls = calls.map((call, index) => {
    const { id, args } = wireCall(call, isOwn);
    return { id, function: { index, name: call.name, arguments: args } };
  });
  return [{
    role: "assistant",
    content: text,
    thinking: isOwn ? reasoning : undefined,
    tool_calls: unlessEmpty(toolCalls),
  }];
}

function readLine(text: string, draft: Draft, content: ThinkTags): void {
  const line: Line = JSON.parse(text) ?? {};
  if (line.error) throw new ErrorInReply(text);
  draft.addReasoning(line.message?.thinking);
  content.add(line.message?.content);
  for (const { id, function: fn } of line.message?.tool_calls ?? []) {
    draft.addArguments(draft.addCall(id, fn?.name ?? ""), fn?.arguments ?? {});
  }
  if (!line.done) return;
  content.end();
  draft.ending = line.done_reason === "length" ? "cut_off" : "whole";
  draft.count(
    { input: line.prompt_eval_count, cacheRead: line.prompt_eval_cached_count, output: line.eval_count },
    Object.fromEntries(Object.entries(line).filter(([, value]) => typeof value === "number")),
  );
}

let queue: Promise<unknown> = Promise.resolve();

/** Ollama makes a second request wait in silence, which would count towards its timeout. */
export function inTurn(send: Model["send"]): Model["send"] {
  return (body, listener, signal) => {
    const exchange = untilAborted(queue, signal).then(() => send(body, listener, signal));
    // One that is cancelled while it waits ends at once, but those behind it must still wait their turn.
    queue = Promise.allSettled([queue, exchange]).then(() => {});
    return exchange;
  };
}

/** For a server that truncates whatever it is told: it gets no request that may be too long. */
export function withinWindow(send: Model["send"], window: number): Model["send"] {
  const message = `The request may not fit the window of ${window} tokens, and this Ollama would drop its ` +
    "start without a word. Update Ollama to 0.12.6 or later, or raise IVRALO_CONTEXT.";
  const overflow: Exchange = { failure: { code: "RESOURCE_EXHAUSTED", message }, overflow: true };
  return async (body, listener, signal) => {
    if (body.length / MIN_BYTES_PER_TOKEN > window) return overflow;
    const exchange = await send(body, listener, signal);
    const { response, usage } = exchange;
    return usage && usage.input + usage.output > window ? { ...overflow, response, usage } : exchange;
  };
}
