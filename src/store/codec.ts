// Packs any JSON value for storage. Each long string is lifted out and stored once under its hash,
// wherever it stands: as a tool's output, in the requests that carry it, or in another run.
import { deflateSync, inflateSync } from "fflate";
import { sha256 } from "../record/hash.ts";
import { DICTIONARY } from "./dictionary.ts";
import type { Packed } from "./tables.ts";

const LONG_TEXT = 160;
const KEY_LENGTH = 32;
/** Begins a reference to a lifted text. A string that begins so by itself is lifted too. */
const REFERENCE = "§";

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const dictionary = encoder.encode(DICTIONARY);

function compress(bytes: Uint8Array): Uint8Array {
  return deflateSync(bytes, { level: 1, dictionary });
}

function expand(bytes: Uint8Array): string {
  return decoder.decode(inflateSync(bytes, { dictionary }));
}

export interface StoredText {
  key: string;
  body: Uint8Array;
}

/** Packs the values of one run, and remembers the texts that it has handed out for storing. */
export class Packer {
  readonly #keys = new Map<string, string>();

  async pack(value: unknown): Promise<{ packed: Packed; newTexts: StoredText[] }> {
    const lifted: string[] = [];
    const json = JSON.stringify(value, (_key, each: unknown) => {
      const lift = typeof each === "string" && (each.length >= LONG_TEXT || each.startsWith(REFERENCE));
      if (!lift) return each;
      const known = lifted.indexOf(each);
      return REFERENCE + (known < 0 ? lifted.push(each) - 1 : known);
    });
    const newTexts: StoredText[] = [];
    let texts = "";
    for (const text of lifted) texts += this.#keys.get(text) ?? await this.#learn(text, newTexts);
    return { packed: { texts, detail: compress(encoder.encode(json)) }, newTexts };
  }

  async #learn(text: string, newTexts: StoredText[]): Promise<string> {
    // As JSON, because UTF-8 cannot hold the lone surrogates that a string can.
    const bytes = encoder.encode(JSON.stringify(text));
    const hashing = sha256(bytes);
    const body = compress(bytes);
    const key = (await hashing).slice(0, KEY_LENGTH);
    this.#keys.set(text, key);
    newTexts.push({ key, body });
    return key;
  }
}

export function textKeys({ texts }: Pick<Packed, "texts">): string[] {
  return Array.from(
    { length: texts.length / KEY_LENGTH },
    (_, i) => texts.slice(i * KEY_LENGTH, (i + 1) * KEY_LENGTH),
  );
}

export function unpackText(body: Uint8Array): string {
  return JSON.parse(expand(body));
}

export function unpack<T>(packed: Packed, texts: Map<string, string>): T {
  const keys = textKeys(packed);
  return JSON.parse(expand(packed.detail), (_key, each: unknown) => {
    if (typeof each !== "string" || !each.startsWith(REFERENCE)) return each;
    const text = texts.get(keys[Number(each.slice(REFERENCE.length))] ?? "");
    if (text === undefined) throw new RangeError("a stored text is missing");
    return text;
  });
}
