// A guess at token counts. No tokenizer fits every model, and the provider's counts soon correct it.
import type { Message } from "../record/message.ts";

/** Roles, ids and brackets around a message, a call or a result. */
const FRAMING = 12;

const known = new WeakMap<Message, number>();

export function tokensIn(text: string): number {
  let quarters = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const isProse = code === 32 || (code | 32) >= 97 && (code | 32) <= 122;
    // Many tokenizers take digits, and the characters of East Asian scripts, one by one.
    quarters += isProse ? 1 : code >= 0x800 || code >= 48 && code <= 57 ? 4 : 2;
  }
  return Math.ceil(quarters / 4);
}

export function tokensOf(message: Message): number {
  return known.getOrInsertComputed(message, () => sum(textsOf(message), (text) => tokensIn(text) + FRAMING));
}

export function textsOf(message: Message): string[] {
  if (message.role === "tool") return message.results.map(({ text }) => text);
  if (message.role !== "assistant") return [message.text];
  const { text, reasoning = "", calls } = message.reply;
  return [reasoning + text, ...calls.map((call) => call.name + call.arguments)];
}

export function sum<T>(items: readonly T[], size: (item: T) => number): number {
  return items.reduce((total, item) => total + size(item), 0);
}
