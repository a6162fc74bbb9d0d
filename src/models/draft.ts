import { randomHex } from "../base/bytes.ts";
import { Failed } from "../base/errors.ts";
import type { Call, Reply, Usage } from "../record/schema.ts";
import type { Listener } from "./model.ts";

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
  count(figures: Partial<Record<Exclude<keyof Usage, "raw">, unknown>>, raw: object): void {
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
