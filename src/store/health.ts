import { sleep } from "../base/time.ts";
import { CorruptionError, type Engine, guarded, sql } from "./engine.ts";
import { storedFormat } from "./migrations.ts";

interface Readable {
  engine: Engine;
  runsAfter(seq: number, limit: number): Promise<{ seq: number }[]>;
}

export interface Health {
  kind: Engine["kind"];
  /** Where the history is, fit to print. */
  place: string;
  format: number;
  bytes: number;
  /** This user's. */
  runs: number;
  /** False where the time was up before everything had been checked. No damage was found either way. */
  isFullyChecked: boolean;
}

/** SQLite's own check cannot be stopped, so it is begun only if even a slow disk would finish in time. */
const CHECKED_BYTES_PER_MS = 30_000;
const RUNS_PER_PAGE = 20;

/** Checks a history for about `limitMs` at most, and changes nothing. CorruptionError is thrown, as a `Failed`. */
export function checkHealth(history: Readable, limitMs: number): Promise<Health> {
  const { engine } = history;
  const { kind, place, isOwn, query } = engine;
  const deadline = performance.now() + limitMs;
  return guarded(engine, async () => {
    const [format, bytes] = [await storedFormat(engine, query), await engine.size()];
    const [total] = await query<{ runs: number | string | null }>(
      sql`select sum(runs) as runs from ivralo_sessions where ${isOwn}`,
    );
    const isTooLarge = kind === "sqlite" && bytes > limitMs * CHECKED_BYTES_PER_MS;
    if (!isTooLarge) await checkPages(engine);
    const isFullyChecked = await readsToTheEnd(history, deadline) && !isTooLarge;
    return { kind, place, format, bytes, runs: Number(total?.runs ?? 0), isFullyChecked };
  });
}

const READ_BACK_MS = 500;
/** About a millisecond's work. */
const CHECKED_BYTES_PER_RUN = 2 ** 20;

/**
 * Looks for damage before a file is written to: at once where its seal is broken, and otherwise, for what a disk
 * does by itself, so seldom that it costs a run next to nothing.
 */
export async function checkBeforeWriting(history: Readable): Promise<void> {
  const { engine } = history;
  if (engine.kind !== "sqlite") return;
  const [last] = await engine.query<{ seq: number | null }>(sql`select max(seq) as seq from ivralo_runs`);
  const period = Math.ceil(await engine.size() / CHECKED_BYTES_PER_RUN);
  if (engine.isTouched || (last?.seq ?? 0) % period === 0) await checkPages(engine);
  if (engine.isTouched) await readsToTheEnd(history, performance.now() + READ_BACK_MS);
}

/** A server looks after its own pages. */
export async function checkPages({ kind, query }: Engine): Promise<void> {
  if (kind !== "sqlite") return;
  const [row] = await query<{ quick_check: string }>(sql`pragma quick_check(1)`);
  if (row?.quick_check !== "ok") throw new CorruptionError("its pages do not fit together");
}

/** Reading a run checks the checksums of its steps and texts. */
async function readsToTheEnd(history: Readable, deadline: number): Promise<boolean> {
  for (let after = 0; performance.now() < deadline;) {
    const last = (await history.runsAfter(after, RUNS_PER_PAGE)).at(-1);
    if (!last) return true;
    after = last.seq;
    // SQLite never waits, so the checks that run beside this one get their turn here.
    await sleep(0);
  }
  return false;
}
