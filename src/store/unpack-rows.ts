import type { Kysely } from "kysely";
import { textKeys, unpack, unpackText } from "./codec.ts";
import type { Packed, Tables } from "./tables.ts";

const KEYS_PER_QUERY = 500;

/** Unpacks rows, fetching the long texts that they refer to and that `texts` does not hold yet. */
export async function unpackRows<T>(
  db: Kysely<Tables>,
  rows: Packed[],
  texts: Map<string, string> = new Map(),
): Promise<T[]> {
  const keys = [...new Set(rows.flatMap(textKeys))].filter((key) => !texts.has(key));
  for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
    const some = keys.slice(start, start + KEYS_PER_QUERY);
    for (const { key, body } of await db.selectFrom("texts").selectAll().where("key", "in", some).execute()) {
      texts.set(key, await unpackText(body));
    }
  }
  return Promise.all(rows.map((row) => unpack<T>(row, texts)));
}
