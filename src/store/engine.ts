import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

/** What differs between the databases that can hold history. The queries do not. */
export interface Engine {
  kind: "sqlite" | "postgres";
  db: Kysely<Tables>;
  /** Where the history is, fit to print. */
  place: string;
  /** Sessions outside it are someone else's. */
  scope: string;
  /** Shows other processes that a run is going on, until the returned function is called. */
  hold(runId: string): Promise<() => void>;
  isHeld(runId: string): Promise<boolean>;
  /** Turns the driver's error into one that names the cause and the next step. */
  explain(error: unknown): unknown;
}

/** Does some work on the database, with its errors explained. */
export async function guarded<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw engine.explain(error);
  }
}
