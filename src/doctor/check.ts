import { failureOf } from "../base/errors.ts";
import { untilAborted } from "../base/time.ts";

/** How long a check may wait for a server or a program. */
export const TIMEOUT_MS = 3000;
/** A check that has not ended by then is left behind, so that doctor ends within five seconds. */
const DEADLINE_MS = 4000;

export interface Result {
  ok: boolean;
  /** What was found and, where it is not ok, the advice. It may have several lines. */
  detail: string;
}

export interface Row extends Result {
  section: string;
}

/** The signal says when to stop waiting. What a check throws fails its row. */
export type Check = (signal: AbortSignal) => Result | Promise<Result>;

/** Runs every check side by side. */
export function runChecks(checks: Record<string, Check>): Promise<Row[]> {
  const [signal, deadline] = [AbortSignal.timeout(TIMEOUT_MS), AbortSignal.timeout(DEADLINE_MS)];
  const overdue = { ok: false, detail: "It did not answer in time. Check that its server or disk responds." };
  return Promise.all(
    Object.entries(checks).map(async ([section, check]) => ({
      section,
      ...await untilAborted(Promise.try(check, signal).catch(failed), deadline) ?? overdue,
    })),
  );
}

export function failed(error: unknown): Result {
  return { ok: false, detail: failureOf(error).message };
}

/** What another check looks into, if it is there in time. That check's own row reports a failure. */
export function ifReady<T>(promise: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return untilAborted(promise.catch(() => undefined), signal);
}

/** Several results as one row, a line each. */
export function together(results: Result[]): Result {
  return { ok: results.every(({ ok }) => ok), detail: results.map(({ detail }) => detail).join("\n") };
}
