// What the providers' adapters share.
import { createParser } from "eventsource-parser";
import { randomHex } from "../base/bytes.ts";
import { attempt, Failed } from "../base/errors.ts";
import { isObject, parseArguments } from "../record/call.ts";
import { type Message, type Part as Content, textOf } from "../record/message.ts";
import type { Call, ImagePart, Reply, Usage } from "../record/schema.ts";
import type { Extra } from "./extras.ts";
import type { Encoding, Listener, Prompt } from "./model.ts";

/** Takes a reply's text piece by piece, then null at its end. */
export type Reader = (text: string | null) => void;

/** One provider's format. The transport does the sending, and is the same for all. */
export interface Wire extends Encoding {
  /** Under the provider's address. */
  path: string;
  reader(draft: Draft): Reader;
  refused: Set<Extra>;
}

/** An error that the provider put inside a reply with status 200. */
export class ErrorInReply extends Error {
  constructor(readonly body: string) {
    super(body);
  }
}

/** An earlier call, in a form that no provider refuses the whole conversation for. */
export function wireCall(call: Call, isOwn: boolean): { id: string; name: string; args: object } {
  const args = attempt(() => parseArguments(call.arguments));
  return {
    // A provider gets back the ids that it made, and ours for calls that it did not.
    id: isOwn && call.providerId || call.id,
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    args: isObject(args) ? args : {},
  };
}

export function imagesOf(content: Content[]): ImagePart[] {
  return content.filter((part) => part.type === "image");
}

export function dataUrl({ mediaType, data }: ImagePart): string {
  return `data:${mediaType};base64,${data}`;
}

/** Plain text where there is no image, which every server takes. Else the parts, less blank text. */
export function wireContent<T>(content: Content[], encode: (part: Content) => T): string | T[] {
  if (imagesOf(content).length === 0) return textOf({ content });
  return content.filter((part) => part.type === "image" || part.text.trim()).map(encode);
}

/** FNV-1a. It only has to notice a change, and must do so for every message of every request. */
export const mix = (hash: number, value: number): number => Math.imul(hash ^ value, 0x01000193);
export const quickHash = (bytes: Uint8Array): number => bytes.reduce(mix, 0x811c9dc5);

const CACHE_KEY_CHARACTERS = 100;

/**
 * Sends a conversation's requests to the machine that has its cache. It is made from how the first task
 * begins and not from an id, so that a replay has the same.
 */
export function cacheKey({ messages }: Prompt): string {
  const first = messages.find((message) => message.role === "user");
  const start = first ? textOf(first).slice(0, CACHE_KEY_CHARACTERS) : "";
  return `ivralo-${(quickHash(new TextEncoder().encode(start)) >>> 0).toString(16)}`;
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

const MAX_CHARACTERS = 2_000_000;
/** What a call weighs before it has arguments, so that a flood of empty ones ends too. */
const CALL_CHARACTERS = 500;

export function endlessReply(): Failed {
  return new Failed("RESOURCE_EXHAUSTED", "The reply did not end, so it was stopped. Try another model.");
}

/** How the provider says that a reply ended. */
export type Ending = "whole" | "cut_off" | "filtered" | "bad_call";

/** A reply while it arrives. */
export class Draft {
  readonly reply: Reply = { text: "", calls: [] };
  usage: Usage | undefined;
  ending: Ending | undefined;
  /** Why the reply was filtered, where the provider says. */
  refusal: string | undefined;
  /** Roughly how much the model has written. */
  characters = 0;

  constructor(private listener: Listener) {}

  addText(text: string | null | undefined): void {
    if (!text) return;
    this.#grow(text.length);
    this.reply.text += text;
    this.listener("text", text);
  }

  addReasoning(text: string | null | undefined): void {
    if (!text) return;
    this.#grow(text.length);
    this.reply.reasoning = (this.reply.reasoning ?? "") + text;
    this.listener("reasoning", text);
  }

  addCall(providerId: string | undefined, name: string): Call {
    this.#grow(CALL_CHARACTERS);
    // Nine letters and digits, as the strictest provider (Mistral) demands.
    const call = { id: randomHex(9), providerId, name, arguments: "" };
    this.reply.calls.push(call);
    return call;
  }

  /** Takes a piece of JSON text, or the arguments as a value. */
  addArguments(call: Call, piece: unknown): void {
    const text = typeof piece === "string" ? piece : JSON.stringify(piece ?? undefined) ?? "";
    this.#grow(text.length);
    call.arguments += text;
  }

  /** Some servers fill in zeros where they did not count, and that must not read as free. */
  count(figures: Partial<Record<Exclude<keyof Usage, "raw" | "uncachedCost">, unknown>>, raw: object): void {
    const tokens = (figure: unknown): number => Math.max(0, Math.round(Number(figure)) || 0);
    const [input, output] = [tokens(figures.input), tokens(figures.output)];
    if (input + output === 0) return;
    const cacheRead = Math.min(tokens(figures.cacheRead), input);
    this.usage = {
      input,
      cacheRead: cacheRead || undefined,
      cacheWrite: Math.min(tokens(figures.cacheWrite), input - cacheRead) || undefined,
      output,
      reasoning: Math.min(tokens(figures.reasoning), output) || undefined,
      raw: { ...raw },
    };
  }

  #grow(characters: number): void {
    this.characters += characters;
    if (this.characters > MAX_CHARACTERS) throw endlessReply();
  }
}
