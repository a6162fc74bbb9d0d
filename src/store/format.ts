import type { Kysely } from "kysely";
import { Failed } from "../record/failure.ts";
import type { Engine } from "./engine.ts";
import type { Tables } from "./tables.ts";

export const FORMAT_VERSION = 1;

async function storedVersion(db: Kysely<Tables>): Promise<number> {
  return (await db.selectFrom("format").select("version").executeTakeFirst())?.version ?? 0;
}

/** Brings a new or older history up to today's format, and leaves a newer one alone. */
export async function ensureFormat({ db, kind, place }: Engine): Promise<void> {
  // A new database has no such table. Any other cause of the error comes up again below.
  if (await storedVersion(db).catch(() => 0) === FORMAT_VERSION) return;
  const { MIGRATIONS } = await import("./migrations.ts");
  await db.transaction().execute(async (tx) => {
    await tx.schema.createTable("format").ifNotExists().addColumn("version", "integer").execute();
    const version = await storedVersion(tx);
    if (version > FORMAT_VERSION) {
      throw new Failed(
        "INVALID_ARGUMENT",
        `The history in ${place} has format ${version}, and this ivralo reads up to ${FORMAT_VERSION}. ` +
          "It was left untouched: upgrade ivralo.",
      );
    }
    for (const migrate of MIGRATIONS.slice(version)) await migrate(tx, kind);
    await tx.deleteFrom("format").execute();
    await tx.insertInto("format").values({ version: FORMAT_VERSION }).execute();
  });
}
