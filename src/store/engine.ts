import type { Query } from "./sql.ts";

export type Release = () => void | Promise<void>;

/** What differs between the databases that can hold history. The queries do not. */
export interface Engine {
  kind: "sqlite" | "postgres";
  /** Where the history is, fit to print. */
  place: string;
  /** Runs and sessions outside it are someone else's. */
  scope: string;
  query: Query;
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
  close(): Promise<void>;
}

/** What was read is not what was stored. */
export class Damage extends Error {}

/** Does some work on the database, with its errors explained. */
export async function guarded<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw engine.explain(error);
  }
}
