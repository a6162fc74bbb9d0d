// Packs any JSON value for storage. Each long string is lifted out and stored once under its hash,
// wherever it stands: as a tool's output, in the requests that carry it, or in another run.
import { sha256 } from "../record/hash.ts";
import type { Packed } from "./tables.ts";

const LONG_TEXT = 256;
const KEY_LENGTH = 32;
/** Begins a reference to a lifted text. A string that begins so by itself is lifted too. */
const REFERENCE = "§";
/** No JSON text begins with this byte. */
const GZIP_MARK = 0x1f;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

type Bytes = Uint8Array<ArrayBuffer>;

async function transform(
  bytes: Bytes,
  { writable, readable }: CompressionStream | DecompressionStream,
): Promise<Bytes> {
  const writer = writable.getWriter();
  const [result] = await Promise.all([new Response(readable).bytes(), writer.write(bytes), writer.close()]);
  return result;
}

export function compress(bytes: Bytes): Promise<Bytes> {
  return transform(bytes, new CompressionStream("gzip"));
}

async function readJson(bytes: Bytes): Promise<string> {
  return decoder.decode(
    bytes[0] === GZIP_MARK ? await transform(bytes, new DecompressionStream("gzip")) : bytes,
  );
}

export interface StoredText {
  key: string;
  body: Bytes;
}

/** Packs the values of one run, and remembers the texts that it has handed out for storing. */
export class Packer {
  readonly #keys = new Map<string, string>();

  async pack(value: unknown): Promise<{ packed: Packed; newTexts: StoredText[] }> {
    const lifted = new Map<string, number>();
    const json = JSON.stringify(value, (_key, each: unknown) => {
      const lift = typeof each === "string" && (each.length >= LONG_TEXT || each.startsWith(REFERENCE));
      return lift ? REFERENCE + lifted.getOrInsert(each, lifted.size) : each;
    });
    const unknown = [...lifted.keys()].filter((text) => !this.#keys.has(text));
    const newTexts = await Promise.all(unknown.map((text) => this.#learn(text)));
    const texts = [...lifted.keys()].map((text) => this.#keys.get(text)).join("");
    return { packed: { texts, detail: encoder.encode(json) }, newTexts };
  }

  async #learn(text: string): Promise<StoredText> {
    // As JSON, because UTF-8 cannot hold the lone surrogates that a string can.
    const bytes = encoder.encode(JSON.stringify(text));
    const [hash, body] = await Promise.all([sha256(bytes), compress(bytes)]);
    const key = hash.slice(0, KEY_LENGTH);
    this.#keys.set(text, key);
    return { key, body };
  }
}

export function textKeys({ texts }: Pick<Packed, "texts">): string[] {
  return Array.from(
    { length: texts.length / KEY_LENGTH },
    (_, i) => texts.slice(i * KEY_LENGTH, (i + 1) * KEY_LENGTH),
  );
}

export async function unpackText(body: Bytes): Promise<string> {
  return JSON.parse(await readJson(body));
}

export async function unpack<T>(packed: Packed, texts: Map<string, string>): Promise<T> {
  const keys = textKeys(packed);
  return JSON.parse(await readJson(packed.detail), (_key, each: unknown) => {
    if (typeof each !== "string" || !each.startsWith(REFERENCE)) return each;
    const text = texts.get(keys[Number(each.slice(REFERENCE.length))] ?? "");
    if (text === undefined) throw new RangeError("a stored text is missing");
    return text;
  });
}
