import type { Call } from "../../record/schema.ts";
import { type Draft, type Ending, ErrorInReply, eventReader, type Reader } from "../wire.ts";
import { ThinkTags } from "./think-tags.ts";

/** What some servers need back with a reply of theirs. */
export interface ChatNative {
  reasoningField?: "reasoning" | "reasoning_content";
  /** OpenRouter's. */
  reasoningDetails?: ReasoningDetail[];
  /** Gemini's thought signatures, by the place of their call. */
  extraContent?: Record<number, unknown>;
}

// These are wider than OpenAI's own types, to take in what the compatible servers send.
interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string | null;
  summary?: string | null;
  signature?: string | null;
}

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
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: CallDelta[] | null;
  extra_content?: { google?: { thought?: boolean; thought_signature?: string } };
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  completion_tokens_details?: { reasoning_tokens?: number } | null;
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: ChatUsage | null;
  x_groq?: { usage?: ChatUsage; error?: unknown };
}

const ENDINGS: [RegExp, Ending][] = [
  [/length/, "cut_off"],
  [/content_filter/, "filtered"],
  [/malformed_function_call/i, "bad_call"],
];

export function chatReader(draft: Draft): Reader {
  const { calls } = draft.reply;
  const byIndex = new Map<number, Call>();
  const content = new ThinkTags(draft);
  const native = (): ChatNative => (draft.reply.native ??= {}) as ChatNative;

  /** Some servers give no index, or the same one for every call. There, a new id or name starts a call. */
  function callFor({ index, id, function: fn }: CallDelta): Call {
    const providerId = id && id !== "null" ? String(id) : undefined;
    const open = typeof index === "number" ? byIndex.get(index) : calls.at(-1);
    const isAnother = providerId && open?.providerId
      ? providerId !== open.providerId
      : Boolean(fn?.name && open?.name && open.arguments.trimEnd().endsWith("}"));
    const call = open && !isAnother ? open : draft.addCall(providerId, "");
    call.providerId ??= providerId;
    if (typeof index === "number") byIndex.set(index, call);
    return call;
  }

  function addCall(delta: CallDelta): void {
    const call = callFor(delta);
    call.name ||= delta.function?.name ?? "";
    draft.addArguments(call, delta.function?.arguments);
    if (delta.extra_content) (native().extraContent ??= {})[calls.indexOf(call)] = delta.extra_content;
  }

  function addDelta(delta: Delta): void {
    const field = (["reasoning_content", "reasoning"] as const).find((name) => delta[name]);
    if (field) {
      native().reasoningField ??= field;
      draft.addReasoning(delta[field]);
    }
    for (const detail of delta.reasoning_details ?? []) addDetail(native().reasoningDetails ??= [], detail);
    const { thought, thought_signature } = delta.extra_content?.google ?? {};
    if (thought_signature) (native().extraContent ??= {})[0] ??= { google: { thought_signature } };
    if (Array.isArray(delta.content)) {
      for (const part of delta.content) {
        draft.addReasoning(part.thinking?.map(({ text }) => text).join(""));
        draft.addText(part.text);
      }
    } else content.add(delta.content, thought);
    draft.addText(delta.refusal);
    delta.tool_calls?.forEach(addCall);
  }

  return eventReader((chunk: Chunk) => {
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? chunk.x_groq?.usage;
    if (usage) countUsage(usage, draft);
    // A whole message, from a server that does not stream, cannot have been cut short on its way.
    const reason = choice?.finish_reason ?? (choice?.message && !choice.delta ? "stop" : undefined);
    if (choice?.error || chunk.x_groq?.error || /^(error|insufficient_system_resource)$/.test(reason ?? "")) {
      const error = choice?.error ?? chunk.x_groq?.error ?? `The reply stopped early (${reason})`;
      throw new ErrorInReply(JSON.stringify({ error }));
    }
    addDelta(choice?.delta ?? choice?.message ?? {});
    if (!reason) return;
    content.end();
    draft.ending = ENDINGS.find(([words]) => words.test(reason))?.[1] ?? "whole";
  });
}

/** A block of reasoning streams in pieces, and its signature, which comes last, is for the whole. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const field = (["text", "summary"] as const).find((name) => piece.type === `reasoning.${name}`);
  if (!field || !last || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push(piece);
    return;
  }
  last[field] = (last[field] ?? "") + (piece[field] ?? "");
  if (piece.signature) last.signature = piece.signature;
}

function countUsage(raw: ChatUsage, draft: Draft): void {
  const input = raw.prompt_tokens ?? 0;
  draft.count({
    input,
    cacheRead: raw.prompt_tokens_details?.cached_tokens || raw.prompt_cache_hit_tokens,
    cacheWrite: raw.prompt_tokens_details?.cache_write_tokens,
    // Gemini counts its thinking, which is paid for, only in the total.
    output: Math.max(raw.completion_tokens ?? 0, (raw.total_tokens ?? 0) - input),
    reasoning: raw.completion_tokens_details?.reasoning_tokens,
  }, raw);
}
