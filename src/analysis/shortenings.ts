import type { ModelStep } from "../record/model-step.ts";
import type { Run } from "../record/run.ts";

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
