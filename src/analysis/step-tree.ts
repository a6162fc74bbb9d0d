import type { Run, Step } from "../record/run.ts";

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
