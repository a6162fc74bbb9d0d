// Packs any JSON value for storage. Each long string is lifted out and stored once under its hash,
// wherever it stands: as a tool's output, in the requests that carry it, or in another run.
import { type Bytes, joinBytes } from "../base/bytes.ts";
import { batches, CorruptionError, type Query, sql } from "./engine.ts";

const LONG_TEXT = 256;
/** 132 bits of a SHA-256, in base64. */
const KEY_LENGTH = 22;
/** Begins a reference to a lifted text. A string that begins so by itself is lifted too. */
const REFERENCE = "§";
/** Stays in the row, after the reference, so that a request's copy of an image is the step's own text. */
const DATA_URL_START = /^data:[\w/+.-]{1,40};base64,/;
/** No JSON text begins with this byte. */
const GZIP_MARK = 0x1f;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true });

/** Read by hand, since a `Response` around the stream makes a small text take four times as long. */
async function transform(bytes: Bytes, stream: CompressionStream | DecompressionStream): Promise<Bytes> {
  const [writer, reader] = [stream.writable.getWriter(), stream.readable.getReader()];
  // The reader meets any error too.
  Promise.all([writer.write(bytes), writer.close()]).catch(() => {});
  const chunks: Bytes[] = [];
  for (let chunk; (chunk = (await reader.read()).value);) chunks.push(chunk);
  return joinBytes(chunks);
}

export function compress(bytes: Bytes): Promise<Bytes> {
  return transform(bytes, new CompressionStream("gzip"));
}

/** Reads JSON, compressed or not. */
export async function parse<T>(bytes: Bytes): Promise<T> {
  try {
    const isCompressed = bytes[0] === GZIP_MARK;
    return JSON.parse(
      decoder.decode(isCompressed ? await transform(bytes, new DecompressionStream("gzip")) : bytes),
    );
  } catch {
    throw new CorruptionError("a stored value cannot be read");
  }
}

/** A lifted text. It is kept as JSON, because UTF-8 cannot hold the lone surrogates that a string can. */
export interface NewText {
  key: string;
  json: Bytes;
}

/** The number that each lifted text has in one row. */
export type Lifted = Map<string, number>;

/** Packs the values of one run, and remembers the texts that it has handed out for storing. */
export class Packer {
  readonly #keys = new Map<string, string>();
  #newTexts: NewText[] = [];

  /** What is `lifted` already stays among the row's texts, used or not. */
  async pack(value: unknown, lifted: Lifted = new Map()): Promise<Packed> {
    const json = JSON.stringify(value, (_key, each: unknown) => {
      const lift = typeof each === "string" && (each.length >= LONG_TEXT || each.startsWith(REFERENCE));
      if (!lift) return each;
      const start = each.match(DATA_URL_START)?.[0] ?? "";
      return REFERENCE + lifted.getOrInsert(each.slice(start.length), lifted.size) + start;
    });
    const keys = await Promise.all(lifted.keys().map((text) => this.#keys.get(text) ?? this.#learn(text)));
    return { texts: keys.join(""), detail: encoder.encode(json) };
  }

  /** The texts first met since the last call. */
  takeNewTexts(): NewText[] {
    return this.#newTexts.splice(0);
  }

  async #learn(text: string): Promise<string> {
    const json = encoder.encode(JSON.stringify(text));
    const key = new Uint8Array(await crypto.subtle.digest("SHA-256", json)).toBase64().slice(0, KEY_LENGTH);
    this.#keys.set(text, key);
    this.#newTexts.push({ key, json });
    return key;
  }
}

export function textKeys({ texts }: Pick<Packed, "texts">): string[] {
  if (typeof texts !== "string") throw new CorruptionError("a row does not list its texts");
  return Array.from(
    { length: texts.length / KEY_LENGTH },
    (_, i) => texts.slice(i * KEY_LENGTH, (i + 1) * KEY_LENGTH),
  );
}

export async function unpack<T>(packed: Packed, texts: Map<string, string>): Promise<T> {
  const keys = textKeys(packed);
  const root = { value: await parse<T>(packed.detail) };
  // Several times as fast as a reviver, and no depth is too much for it.
  const holders: Record<string, unknown>[] = [root];
  for (const holder of holders) {
    for (const name in holder) {
      const each = holder[name];
      if (typeof each === "object" && each) holders.push(each as Record<string, unknown>);
      if (typeof each !== "string" || !each.startsWith(REFERENCE)) continue;
      const text = texts.get(keys[parseInt(each.slice(REFERENCE.length))] ?? "");
      if (text === undefined) throw new CorruptionError("a stored text is missing");
      holder[name] = each.replace(/^.\d+/, "") + text;
    }
  }
  return root.value;
}

/** A value as `codec.ts` packs it. */
export interface Packed {
  /** The keys of the long texts that `detail` refers to, one after another. */
  texts: string;
  detail: Bytes;
}

export interface TextRow {
  key: string;
  body: Bytes;
}

/** By key. */
export type Texts = Map<string, string>;

/** Adds to `texts` those that it lacks. */
async function fetchTexts(query: Query, keys: string[], texts: Texts = new Map()): Promise<Texts> {
  for (const some of batches([...new Set(keys).difference(texts)])) {
    const rows = await query<TextRow>(sql`select key, body from ivralo_texts where key in ${some}`);
    for (const { key, body } of rows) texts.set(key, await parse<string>(body));
  }
  return texts;
}

/**
 * Stores those that are not there yet. The others are read back, so that no run is built on a damaged
 * one. This belongs in the transaction that writes the row, or `prune` could sweep a text in between.
 */
export async function storeTexts(query: Query, texts: NewText[]): Promise<void> {
  const stored = await fetchTexts(query, texts.map(({ key }) => key));
  // In one order for everybody, so that two writers never wait for each other.
  for (const { key, json } of texts.toSorted((a, b) => a.key < b.key ? -1 : 1)) {
    if (stored.has(key)) continue;
    await query(
      sql`insert into ivralo_texts values (${key}, ${await compress(json)}) on conflict do nothing`,
    );
  }
}

export async function unpackRows<T>(query: Query, rows: Packed[], known?: Texts): Promise<T[]> {
  const texts = await fetchTexts(query, rows.flatMap(textKeys), known);
  const values: T[] = [];
  for (const row of rows) values.push(await unpack<T>(row, texts));
  return values;
}
