import { failureOf } from "../base/errors.ts";
import { untilAborted } from "../base/time.ts";

/** How long a check may wait for a server or a program. */
export const TIMEOUT_MS = 3000;
/** A check that has not ended by then is left behind, so that doctor ends within five seconds. */
const DEADLINE_MS = 4000;

export interface Result {
  ok: boolean;
  /** What was found and, where it is not ok, the mend. It may have several lines. */
  detail: string;
}

export interface Row extends Result {
  section: string;
}

/** The signal says when to stop waiting. What a check throws fails its row. */
export type Check = (signal: AbortSignal) => Result | Promise<Result>;

/** Runs every check side by side. */
export async function runChecks(checks: Record<string, Check>): Promise<Row[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const overdue = Promise.withResolvers<Result>();
  const timer = setTimeout(overdue.resolve, DEADLINE_MS, {
    ok: false,
    detail: "It did not answer in time. Check that its server or disk responds.",
  });
  const rows = await Promise.all(
    Object.entries(checks).map(async ([section, check]) => ({
      section,
      ...await Promise.race([Promise.try(check, signal).catch(failed), overdue.promise]),
    })),
  );
  clearTimeout(timer);
  return rows;
}

export function failed(error: unknown): Result {
  return { ok: false, detail: failureOf(error).message };
}

/** What another check looks into, if it is there in time. That check's own row reports a fault. */
export async function ifReady<T>(promise: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  let value: T | undefined;
  await untilAborted(promise.then((found) => value = found, () => {}), signal);
  return value;
}

/** Several results as one row, a line each. */
export function together(results: Result[]): Result {
  return { ok: results.every(({ ok }) => ok), detail: results.map(({ detail }) => detail).join("\n") };
}
