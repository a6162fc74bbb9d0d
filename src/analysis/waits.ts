import type { Step } from "../record/run.ts";

/** A stretch of time in which a member could do nothing. */
export interface Wait {
  cause: "approval" | "retry";
  from: number;
  to: number;
}

/** A call waits for approval before it runs, and a request for its retry after it has failed. */
export function waitOf(step: Step, runEnd: number): Wait | undefined {
  const wait = (cause: Wait["cause"], from: number | null, ms = 0): Wait | undefined =>
    from !== null && ms > 0 && from < runEnd ? { cause, from, to: Math.min(from + ms, runEnd) } : undefined;
  if (step.kind === "tool") return wait("approval", step.startedAt, step.approval?.waitMs);
  if (step.kind === "model") return wait("retry", step.endedAt, step.retryWaitMs);
}

/** How long at least one of the waits was going on. */
export function timeWaiting(waits: Wait[]): number {
  let [total, coveredTo] = [0, 0];
  for (const { from, to } of waits.toSorted((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, coveredTo));
    coveredTo = Math.max(coveredTo, to);
  }
  return total;
}
