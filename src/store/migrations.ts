import type { ColumnDefinitionBuilder, Kysely } from "kysely";
import type { Engine } from "./engine.ts";
import type { Tables } from "./tables.ts";

type Migration = (db: Kysely<Tables>, kind: Engine["kind"]) => Promise<void>;

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

/** The migration at index N takes a history from format N to N + 1. A released one is never edited. */
export const MIGRATIONS: Migration[] = [
  async ({ schema }, kind) => {
    const serial = kind === "sqlite" ? "integer" : "serial";
    const bytes = kind === "sqlite" ? "blob" : "bytea";
    await schema.createTable("sessions")
      .addColumn("id", serial, primary)
      .addColumn("scope", "text", required)
      .addColumn("name", "text", required)
      .addColumn("runs", "integer", required)
      .addColumn("first_run", "integer", required)
      .addColumn("last_run", "integer", required)
      .addColumn("cost_usd", "double precision", required)
      .addColumn("unpriced", "integer", required)
      .addColumn("local", "integer", required)
      .addUniqueConstraint("sessions_by_name", ["scope", "name"])
      .execute();
    await schema.createIndex("sessions_by_use").on("sessions").columns(["scope", "last_run"]).execute();
    await schema.createTable("runs")
      .addColumn(
        "seq",
        serial,
        (column) => kind === "sqlite" ? primary(column).autoIncrement() : primary(column),
      )
      .addColumn("id", "text", (column) => column.notNull().unique())
      .addColumn("session", "integer", required)
      .addColumn("replay_of", "text")
      .addColumn("status", "text", required)
      .addColumn("started_at", "double precision", required)
      .addColumn("texts", "text", required)
      .addColumn("detail", bytes, required)
      .execute();
    await schema.createIndex("runs_by_session").on("runs").columns(["session", "seq"]).execute();
    await schema.createTable("steps")
      .addColumn("run", "integer", required)
      .addColumn("n", "integer", required)
      .addColumn("texts", "text", required)
      .addColumn("detail", bytes, required)
      .addPrimaryKeyConstraint("steps_by_run", ["run", "n"])
      .execute();
    await schema.createTable("texts")
      .addColumn("key", "text", primary)
      .addColumn("body", bytes, required)
      .execute();
  },
];
