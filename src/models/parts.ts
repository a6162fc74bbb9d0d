// Anthropic and OpenAI want a reply back in the order that it came, with its reasoning in place.
import type { Message } from "../record/message.ts";
import type { Call } from "../record/model-step.ts";
import type { Draft } from "./draft.ts";

type Format = "messages" | "responses";

/** A block of reasoning as the provider sent it, a stretch of text, or a call. */
export type Part<C = Call> = { thought: object } | { text: string; phase?: string } | { call: C };

/** A reply's `native`. It names a call by our id, as the reply has the rest. */
type Native = Partial<Record<Format, Part<string>[]>>;

/** Notes the order of a finished reply's parts, where its text and calls do not tell everything. */
export function keepParts(draft: Draft, format: Format, parts: Part[]): void {
  if (!parts.some((part) => "thought" in part || "phase" in part && part.phase)) return;
  const kept = parts.map((part) => "call" in part ? { call: part.call.id } : part);
  draft.reply.native = { [format]: kept } satisfies Native;
}

/** The parts to send back. Reasoning goes only to the model that wrote it, in the format that it used. */
export function partsOf(
  message: Extract<Message, { role: "assistant" }>,
  model: string,
  format: Format,
): Part[] {
  const { text, calls, native } = message.reply;
  const kept = message.model === model ? (native as Native | undefined)?.[format] : undefined;
  const parts =
    kept?.flatMap((part): Part[] =>
      "call" in part ? calls.filter(({ id }) => id === part.call).map((call) => ({ call })) : [part]
    ) ?? [{ text }, ...calls.map((call) => ({ call }))];
  // Both refuse blank text, and reasoning that leads to nothing.
  const said = parts.filter((part) => !("text" in part) || part.text.trim());
  return said.slice(0, said.findLastIndex((part) => !("thought" in part)) + 1);
}
