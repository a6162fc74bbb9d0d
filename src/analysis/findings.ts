import type { Thread } from "../record/run.ts";

/** Something that may explain a bad run. */
export interface Finding {
  kind: string;
  step: number;
  message: string;
}

export function findings({ run }: Thread): Finding[] {
  return run.steps.flatMap((step) =>
    step.kind === "model" && step.reply?.cutOff
      ? [{
        kind: "reply-cut-off",
        step: step.n,
        message: "The model ran out of room, and its reply was cut off.",
      }]
      : []
  );
}
