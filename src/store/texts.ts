// The long texts that rows share.
import { compress, type NewText, parse, textKeys, unpack } from "./codec.ts";
import { batches, type Query, sql } from "./sql.ts";
import type { Packed, TextRow } from "./tables.ts";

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
