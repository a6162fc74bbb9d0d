// History's queries are plain SQL that SQLite and PostgreSQL both accept. A query builder would have to be
// loaded at every start.

export type Value = string | number | Uint8Array | null;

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

export type Release = () => unknown;

/** What differs between the databases that can hold history. The queries do not. */
export interface Engine {
  kind: "sqlite" | "postgres";
  /** Where the history is, fit to print. */
  place: string;
  /** Sessions outside it are another worktree's, or someone else's. */
  scope: string;
  /** The condition for the user's own runs, in any worktree. */
  isOwn: Sql;
  query: Query;
  /** Whether something else than ivralo may have written to the file. A server looks after its own. */
  isTouched?: boolean;
  /** An engine changes nothing until this is called. */
  allowWrites(): Promise<void>;
  /** One scope's transactions take turns. One that is `alone` has every scope wait for it. */
  transaction<T>(work: (query: Query) => Promise<T>, options?: { alone: boolean }): Promise<T>;
  /** Shows other processes that a run is going on. It is called in the transaction that stores the run. */
  hold(runId: string, query: Query): Promise<Release>;
  isHeld(runId: string, query: Query): Promise<boolean>;
  /** Leaves as little as it can of what has been deleted. */
  scrub(): Promise<void>;
  /** The size in bytes. */
  size(): Promise<number>;
  /** Turns an error into one that names the cause and the next step. */
  explain(error: unknown): Error;
  close(): Promise<unknown>;
}

/** What was read is not what was stored. */
export class CorruptionError extends Error {}

/** Does some work on the database, with its errors explained. */
export async function guarded<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw engine.explain(error);
  }
}
