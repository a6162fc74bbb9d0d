import type { ModelStep } from "../record/model-step.ts";
import { modelSteps } from "../record/request.ts";
import type { Run } from "../record/run.ts";

/** The requests that left out more of the conversation than the same member's request before. */
export function shortenings(run: Run): ModelStep[] {
  const leftOutSoFar = new Map<number | null, number>();
  return modelSteps(run).filter(({ parent, leftOut }) => {
    if (!leftOut) return false;
    const isMore = leftOut.characters > (leftOutSoFar.get(parent) ?? -1);
    leftOutSoFar.set(parent, leftOut.characters);
    return isMore;
  });
}
