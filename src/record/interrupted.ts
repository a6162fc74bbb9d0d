import type { Failure } from "./failure.ts";
import { passedOn } from "./recorder.ts";
import type { Run } from "./run.ts";

export const INTERRUPTED: Failure = {
  code: "INTERRUPTED",
  message: "ivralo was stopped before this ended, so the outcome is unknown.",
};

/** Marks what a dead process left open. */
export function markInterrupted(run: Run): void {
  run.status = "interrupted";
  run.failure = INTERRUPTED;
  // From the last step back, so that a step is met before the one above it.
  for (const step of run.steps.toReversed()) {
    if (step.endedAt !== null) continue;
    step.failure ??= INTERRUPTED;
    const parent = step.parent === null ? undefined : run.steps[step.parent - 1];
    if (parent?.endedAt === null) parent.failure ??= passedOn(step, step.failure);
  }
}
