// A conversation in no provider's format.
import type { Call, ImagePart, Reply, ToolStep } from "./schema.ts";

export type Part = { type: "text"; text: string } | ImagePart;

export interface CallResult {
  call: Call;
  content: Part[];
  failed: boolean;
  /** The step whose output this is. Absent where a placeholder stands in for it. */
  step?: ToolStep;
}

/** A message is never changed once made, since its size and its encoded form are cached. */
export type Message = Readonly<
  & { from: { run: string; step: number } }
  & (
    | { role: "system"; content: Part[] }
    | { role: "user"; content: Part[]; quotes?: CallResult[] }
    // `model` names who wrote the reply, or the calls that the results answer.
    | { role: "assistant"; model: string; reply: Reply }
    | { role: "tool"; model: string; results: CallResult[] }
  )
>;

export function contentOf(text: string, images: ImagePart[] = []): Part[] {
  return [{ type: "text", text }, ...images];
}

/** With a line in place of each image. */
export function textOf({ content }: { content: Part[] }): string {
  return content.map((part) => part.type === "text" ? part.text : `[${part.mediaType}]`).join("\n");
}

export function textsOf(message: Message): string[] {
  if (message.role === "tool") return message.results.map(textOf);
  return message.role === "assistant" ? textsOfReply(message.reply) : [textOf(message)];
}

function textsOfReply({ text, reasoning = "", calls }: Reply): string[] {
  return [reasoning + text, ...calls.map((call) => call.name + call.arguments)];
}

/** Tokens for the roles, ids and brackets around a message, a call or a result. */
const FRAMING = 12;
const knownTokens = new WeakMap<Message, number>();

/** A guess. No tokenizer fits every model, and the provider's counts soon correct it. */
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

const framed = (text: string): number => tokensIn(text) + FRAMING;

export function tokensOf(message: Message): number {
  return knownTokens.getOrInsertComputed(message, () => sum(textsOf(message), framed));
}

export function tokensOfReply(reply: Reply): number {
  return sum(textsOfReply(reply), framed);
}

export function sum<T>(items: readonly T[], size: (item: T) => number): number {
  return items.reduce((total, item) => total + size(item), 0);
}
