import { Failed } from "../base/errors.ts";
import { CorruptionError, type Engine, type Query, Sql, sql } from "./engine.ts";

export const FORMAT_VERSION = 2;

const FIND_FORMAT_TABLE = {
  sqlite: sql`select 1 from sqlite_schema where name = 'ivralo_format'`,
  postgres: sql`select 1 from pg_class where relname = 'ivralo_format' and pg_table_is_visible(oid)`,
};

/** Zero where no history has been made yet. A newer format than today's is refused. */
export async function storedFormat({ kind, place }: Engine, query: Query): Promise<number> {
  if ((await query(FIND_FORMAT_TABLE[kind])).length === 0) return 0;
  const [row] = await query<{ version: number }>(sql`select version from ivralo_format`);
  if (!row || !(row.version > 0)) throw new CorruptionError("it does not say which format it has");
  if (row.version <= FORMAT_VERSION) return row.version;
  throw new Failed(
    "INVALID_ARGUMENT",
    `The history in ${place} has format ${row.version}, and this ivralo reads up to ${FORMAT_VERSION}. ` +
      "It was left untouched: upgrade ivralo.",
  );
}

/** Brings a new or older history up to today's format. */
export async function migrate(engine: Engine): Promise<void> {
  await engine.transaction(async (query) => {
    // Another process may have been first.
    const due = migrations(engine.kind).slice(await storedFormat(engine, query));
    for (const statement of due.flat()) await query(new Sql(statement));
    await query(sql`delete from ivralo_format`);
    await query(sql`insert into ivralo_format values (${FORMAT_VERSION})`);
  }, { alone: true });
}

const TYPES = {
  sqlite: { serial: "integer primary key autoincrement", bytes: "blob", code: "text" },
  // Ids are looked up by range, which a language's collation would upset: in Danish, "aa" follows "z".
  postgres: { serial: "serial primary key", bytes: "bytea", code: 'text collate "C"' },
};

/** The statements at index N take a history from format N to N + 1. Released ones are never edited. */
function migrations(kind: Engine["kind"]): string[][] {
  const { serial, bytes, code } = TYPES[kind];
  const cost = `cost_usd double precision not null default 0,
    unpriced integer not null default 0,
    local integer not null default 0`;
  return [
    [
      "create table ivralo_format (version integer not null)",
      `create table ivralo_sessions (
      scope ${code} not null,
      name ${code} not null,
      runs integer not null,
      last_run integer not null,
      ${cost},
      primary key (scope, name)
    )`,
      "create index ivralo_sessions_by_use on ivralo_sessions (scope, last_run)",
      `create table ivralo_runs (
      seq ${serial},
      id ${code} not null unique,
      scope ${code} not null,
      session ${code} not null,
      follows integer,
      replay_of text,
      status text not null,
      started_at double precision not null,
      ${cost},
      texts text not null,
      detail ${bytes} not null,
      step_texts text not null default '',
      steps ${bytes}
    )`,
      "create index ivralo_runs_by_scope on ivralo_runs (scope, seq)",
      "create index ivralo_runs_by_session on ivralo_runs (scope, session, seq)",
      "create index ivralo_failures_by_scope on ivralo_runs (scope, seq) where status in ('failed', 'running')",
      `create index ivralo_failures_by_session on ivralo_runs (scope, session, seq)
      where status in ('failed', 'running')`,
      `create table ivralo_steps (
      run integer not null references ivralo_runs on delete cascade,
      n integer not null,
      texts text not null,
      detail ${bytes} not null,
      primary key (run, n)
    )`,
      `create table ivralo_texts (key ${code} primary key, body ${bytes} not null)`,
      ...kind === "postgres"
        ? ["create table ivralo_heartbeats (run text primary key, at timestamptz not null)"]
        : [],
    ], // Format 2 has the same tables. Its steps say more, and `upgradeStep` reads the older ones.
    [],
  ];
}
