// Ollama's own chat API. Its OpenAI-style one has no way to turn silent truncation off.
import type { Message } from "../record/message.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { functionTools } from "./chat.ts";
import { argumentsObject, bearer, type Draft, endpoint, ErrorInReply, type Wire, wireId } from "./wire.ts";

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

export function ollamaWire(settings: ModelSettings, window: number): Wire {
  return {
    url: endpoint(settings.address, "/api/chat"),
    headers: bearer(settings.key),
    fields: ({ tools }) => ({
      model: settings.name,
      stream: true,
      // Left on, these drop the start of a long conversation and still answer 200.
      truncate: false,
      shift: false,
      options: { num_ctx: window },
      tools: functionTools(tools),
    }),
    list: "messages",
    encode: (message) => encode(message, settings.id),
    reader(draft) {
      let unfinished = "";
      return (text) => {
        const lines = (unfinished + (text ?? "")).split("\n");
        unfinished = lines.pop() ?? "";
        // A last line may lack its newline; one that lacks its brace was cut off.
        if (text === null && unfinished.trimEnd().endsWith("}")) lines.push(unfinished);
        for (const line of lines) if (line.trim()) readLine(line, draft);
      };
    },
  };
}

function encode(message: Message, model: string): unknown[] {
  if (message.role === "system" || message.role === "user") {
    return [{ role: message.role, content: message.text }];
  }
  const isOwn = message.model === model;
  if (message.role === "tool") {
    return message.results.map(({ call, text }) => ({
      role: "tool",
      content: text,
      tool_name: call.name,
      tool_call_id: wireId(call, isOwn),
    }));
  }
  const { text, reasoning, calls } = message.reply;
  const toolCalls = calls.map((call, index) => ({
    id: wireId(call, isOwn),
    function: { index, name: call.name, arguments: argumentsObject(call) },
  }));
  return [{
    role: "assistant",
    content: text,
    thinking: isOwn ? reasoning : undefined,
    tool_calls: toolCalls.length > 0 ? toolCalls : undefined,
  }];
}

function readLine(text: string, draft: Draft): void {
  const line: Line = JSON.parse(text);
  if (line.error !== undefined) throw new ErrorInReply(text);
  draft.addReasoning(line.message?.thinking);
  draft.addText(line.message?.content);
  for (const { id, function: fn } of line.message?.tool_calls ?? []) {
    draft.addCall({ providerId: id, name: fn?.name ?? "", arguments: JSON.stringify(fn?.arguments ?? {}) });
  }
  if (!line.done) return;
  draft.finished = true;
  if (line.done_reason === "length") draft.reply.cutOff = true;
  draft.usage = {
    input: line.prompt_eval_count ?? 0,
    cacheRead: line.prompt_eval_cached_count,
    output: line.eval_count ?? 0,
    raw: Object.fromEntries(Object.entries(line).filter(([, value]) => typeof value === "number")),
  };
}
