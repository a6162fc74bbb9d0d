// What the providers' adapters share.
import { createParser } from "eventsource-parser";
import { parseArguments } from "../record/call.ts";
import type { Message } from "../record/message.ts";
import type { Call } from "../record/schema.ts";
import type { Draft } from "./draft.ts";
import type { Encoding } from "./model.ts";

/** Takes a reply's text piece by piece, then null at its end. */
export type Reader = (text: string | null) => void;

/** One provider's format. The transport does the sending, and is the same for all. */
export interface Wire extends Encoding {
  /** Under the provider's address. */
  path: string;
  reader(draft: Draft): Reader;
}

/** An error that the provider put inside a reply with status 200. */
export class ErrorInReply extends Error {
  constructor(readonly body: string) {
    super(body);
  }
}

/** A provider gets back the ids that it made, and ours for calls that it did not. */
export function wireId(call: Call, isOwn: boolean): string {
  return isOwn && call.providerId || call.id;
}

/** Providers refuse a whole conversation for one misspelt name in an earlier call. */
export function wireName(call: Call): string {
  return call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** Servers parse the arguments that they are sent back, and fail on any that are not a JSON object. */
export function wireArguments(call: Call): object {
  try {
    const value = parseArguments(call.arguments);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

/** Servers refuse an empty list of tools or calls. */
export function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

/**
 * Reads server-sent events, and hands on each one's data, parsed. A server that does not
 * stream answers with one JSON value instead, often an error, which is handed on in the same way.
 */
export function eventReader<Event>(onEvent: (event: Event) => void): Reader {
  function onData(data: string): void {
    if (!data.trim() || data.trim() === "[DONE]") return;
    const event = [JSON.parse(data)].flat()[0] ?? {};
    if (event.error || event.type === "error" || event.object === "error") throw new ErrorInReply(data);
    onEvent(event);
  }

  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") throw new ErrorInReply(data);
      onData(data);
    },
    onError({ field, value }) {
      // Older llama.cpp servers send an error as a field of this name.
      if (field === "error") throw new ErrorInReply(value ?? "");
    },
  });
  let isStream: boolean | undefined;
  let whole = "";
  return (text) => {
    if (text?.trim()) isStream ??= !/^\s*[[{]/.test(text);
    // The last event may lack the blank line that ends it.
    if (isStream) parser.feed(text ?? "\n\n");
    else if (text !== null) whole += text;
    else onData(whole);
  };
}

// Anthropic and OpenAI want a reply back in the order that it came, with its reasoning in place.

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
