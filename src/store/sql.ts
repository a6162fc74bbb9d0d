// History's queries are plain SQL that SQLite and PostgreSQL both accept. A query builder would have to be
// loaded at every start.

type Value = string | number | Uint8Array | null;

/** A statement or a part of one, with a `?` for each value. */
export class Sql {
  constructor(readonly text: string, readonly values: Value[] = []) {}
}

export type Query = <Row>(statement: Sql) => Promise<Row[]>;

type Insertion = Value | Value[] | Sql;

/** Whatever is inserted becomes a parameter, or a list of them in brackets. Only another `Sql` becomes text. */
export function sql(parts: TemplateStringsArray, ...insertions: Insertion[]): Sql {
  const fragments = insertions.map(toFragment);
  return new Sql(
    parts.map((part, i) => part + (fragments[i]?.text ?? "")).join(""),
    fragments.flatMap(({ values }) => values),
  );
}

function toFragment(insertion: Insertion): Sql {
  if (insertion instanceof Sql) return insertion;
  if (!Array.isArray(insertion)) return new Sql("?", [insertion]);
  return new Sql(`(${insertion.map(() => "?").join()})`, insertion);
}

const VALUES_PER_LIST = 500;

/** Cuts a list into parts that each fit in a statement. */
export function* batches<T>(values: T[]): Iterable<T[]> {
  for (let i = 0; i < values.length; i += VALUES_PER_LIST) yield values.slice(i, i + VALUES_PER_LIST);
}
