import { type Dialect, SqliteDialect, type SqliteStatement } from "kysely";
import type { DatabaseSync, SQLInputValue } from "node:sqlite";

/** Lets kysely drive `node:sqlite`, preparing each statement once. */
export function sqliteDialect(database: DatabaseSync): Dialect {
  const statements = new Map<string, SqliteStatement>();

  function prepare(sql: string): SqliteStatement {
    // A transaction that takes the write lock only later cannot wait for it, and fails at once.
    const statement = database.prepare(sql === "begin" ? "begin immediate" : sql);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(...values as SQLInputValue[]),
      run: (values) => statement.run(...values as SQLInputValue[]),
      iterate: (values) => statement.iterate(...values as SQLInputValue[]),
    };
  }

  return new SqliteDialect({
    database: {
      prepare: (sql) => statements.getOrInsertComputed(sql, prepare),
      close: () => database.close(),
    },
  });
}
