// What a run's steps show together: their tree, where context was cut, and the waits.
import type { ModelStep, Run, Step } from "../record/schema.ts";

export interface Placed {
  step: Step;
  /** How many delegations deep it is. */
  depth: number;
}

/** A run's steps with each member's work straight after the call that delegated it. */
export function inReadingOrder({ steps }: Run): Placed[] {
  const children = Map.groupBy(steps, (step) => step.parent);
  const placed: Placed[] = [];
  const waiting = (children.get(null) ?? []).map((step) => ({ step, depth: 0 })).reverse();
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    placed.push(next);
    const depth = next.depth + (next.step.kind === "tool" ? 1 : 0);
    for (const step of children.get(next.step.n)?.toReversed() ?? []) waiting.push({ step, depth });
  }
  return placed;
}

/** The requests that left out more of the conversation than the same member's request before. */
export function shortenings({ steps }: Pick<Run, "steps">): ModelStep[] {
  const leftOutSoFar = new Map<number | null, number>();
  return steps.filter((step) => step.kind === "model").filter(({ parent, leftOut }) => {
    if (!leftOut) return false;
    const isMore = leftOut.characters > (leftOutSoFar.get(parent) ?? -1);
    leftOutSoFar.set(parent, leftOut.characters);
    return isMore;
  });
}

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
