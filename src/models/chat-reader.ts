import type { Call, Usage } from "../record/model-step.ts";
import { eventReader } from "./events.ts";
import { type Draft, ErrorInReply, type Wire } from "./wire.ts";

/** What some servers need back with a reply of theirs. */
export interface ChatNative {
  reasoningField?: "reasoning" | "reasoning_content";
  /** OpenRouter's. */
  reasoningDetails?: unknown[];
  /** Gemini's thought signatures, by our call id. */
  extraContent?: Record<string, unknown>;
}

// These are wider than OpenAI's own types, to take in what the compatible servers send.
interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta {
  content?: string | null | { type: string; text?: string; thinking?: { text?: string }[] }[];
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: unknown[] | null;
  tool_calls?: CallDelta[] | null;
}

type ChatUsage = {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  completion_tokens_details?: { reasoning_tokens?: number } | null;
};

interface Chunk {
  object?: string;
  error?: unknown;
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[];
  usage?: ChatUsage | null;
  x_groq?: { usage?: ChatUsage; error?: unknown };
}

export function chatReader(draft: Draft): ReturnType<Wire["reader"]> {
  const byIndex = new Map<number, Call>();
  const native = (): ChatNative => (draft.reply.native ??= {}) as ChatNative;

  /** Some servers give no index, or the same one for every call. There, a new id or name starts a call. */
  function callFor({ index, id, function: fn }: CallDelta): Call {
    const providerId = id && id !== "null" ? id : undefined;
    const open = index === undefined ? draft.reply.calls.at(-1) : byIndex.get(index);
    const isAnother = providerId && open?.providerId
      ? providerId !== open.providerId
      : Boolean(fn?.name && open?.name && open.arguments.trimEnd().endsWith("}"));
    const call = open && !isAnother ? open : draft.addCall({ providerId, name: "", arguments: "" });
    call.providerId ??= providerId;
    if (index !== undefined) byIndex.set(index, call);
    return call;
  }

  function addCall(delta: CallDelta): void {
    const call = callFor(delta);
    const piece = delta.function?.arguments ?? "";
    call.name ||= delta.function?.name ?? "";
    call.arguments += typeof piece === "string" ? piece : JSON.stringify(piece);
    if (delta.extra_content) (native().extraContent ??= {})[call.id] = delta.extra_content;
  }

  function addDelta(delta: Delta): void {
    const field = (["reasoning_content", "reasoning"] as const).find((name) =>
      typeof delta[name] === "string"
    );
    if (field) {
      native().reasoningField ??= field;
      draft.addReasoning(delta[field]);
    }
    if (delta.reasoning_details?.length) (native().reasoningDetails ??= []).push(...delta.reasoning_details);
    if (Array.isArray(delta.content)) {
      for (const part of delta.content) {
        draft.addReasoning(part.thinking?.map(({ text }) => text).join(""));
        draft.addText(part.text);
      }
    } else draft.addText(delta.content);
    draft.addText(delta.refusal);
    delta.tool_calls?.forEach(addCall);
  }

  return eventReader((data) => {
    if (data === "[DONE]") return;
    const chunk: Chunk = [JSON.parse(data)].flat()[0] ?? {};
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? chunk.x_groq?.usage;
    if (usage) draft.usage = readUsage(usage);
    const isError = chunk.error || chunk.object === "error" || chunk.x_groq?.error ||
      choice?.finish_reason === "error" || choice?.finish_reason === "insufficient_system_resource";
    if (isError) throw new ErrorInReply(data);
    addDelta(choice?.delta ?? choice?.message ?? {});
    if (choice?.finish_reason) draft.finished = true;
    if (choice?.finish_reason === "length") draft.reply.cutOff = true;
  });
}

function readUsage(raw: ChatUsage): Usage {
  return {
    input: raw.prompt_tokens ?? 0,
    cacheRead: raw.prompt_tokens_details?.cached_tokens || raw.prompt_cache_hit_tokens || undefined,
    cacheWrite: raw.prompt_tokens_details?.cache_write_tokens || undefined,
    output: raw.completion_tokens ?? 0,
    reasoning: raw.completion_tokens_details?.reasoning_tokens || undefined,
    raw,
  };
}
