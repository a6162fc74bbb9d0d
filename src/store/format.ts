import { Failed } from "../record/failure.ts";
import { Damage, type Engine } from "./engine.ts";
import { type Query, Sql, sql } from "./sql.ts";

export const FORMAT_VERSION = 1;

const FIND_FORMAT_TABLE = {
  sqlite: sql`select 1 from sqlite_schema where name = 'ivralo_format'`,
  postgres: sql`select 1 from pg_class where relname = 'ivralo_format' and pg_table_is_visible(oid)`,
};

/** Zero where no history has been made yet. A newer format than today's is refused. */
export async function storedFormat({ kind, place }: Engine, query: Query): Promise<number> {
  if ((await query(FIND_FORMAT_TABLE[kind])).length === 0) return 0;
  const [row] = await query<{ version: number }>(sql`select version from ivralo_format`);
  if (!row || !(row.version > 0)) throw new Damage("it does not say which format it has");
  if (row.version <= FORMAT_VERSION) return row.version;
  throw new Failed(
    "INVALID_ARGUMENT",
    `The history in ${place} has format ${row.version}, and this ivralo reads up to ${FORMAT_VERSION}. ` +
      "It was left untouched: upgrade ivralo.",
  );
}

/** Brings a new or older history up to today's format. */
export async function migrate(engine: Engine): Promise<void> {
  const { migrations } = await import("./migrations.ts");
  await engine.transaction(async (query) => {
    // Another process may have been first.
    const due = migrations(engine.kind).slice(await storedFormat(engine, query));
    for (const statement of due.flat()) await query(new Sql(statement));
    await query(sql`delete from ivralo_format`);
    await query(sql`insert into ivralo_format values (${FORMAT_VERSION})`);
  }, { alone: true });
}
