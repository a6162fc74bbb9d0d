import type { Engine } from "./engine.ts";

const TYPES = {
  sqlite: { serial: "integer primary key autoincrement", bytes: "blob", code: "text" },
  // Ids are looked up by range, which a language's collation would upset: in Danish, "aa" follows "z".
  postgres: { serial: "serial primary key", bytes: "bytea", code: 'text collate "C"' },
};

/** The statements at index N take a history from format N to N + 1. Released ones are never edited. */
export function migrations(kind: Engine["kind"]): string[][] {
  const { serial, bytes, code } = TYPES[kind];
  const cost = `cost_usd double precision not null default 0,
    unpriced integer not null default 0,
    local integer not null default 0`;
  return [[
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
  ]];
}
