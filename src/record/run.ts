import * as z from "zod";
import { memberStepSchema } from "./member-step.ts";
import { modelStepSchema } from "./model-step.ts";
import { failureSchema, instant } from "./step.ts";
import { toolStepSchema } from "./tool-step.ts";

const runId = z.string().regex(/^[0-9a-f]{32}$/);

const stepSchema = z.discriminatedUnion("kind", [memberStepSchema, modelStepSchema, toolStepSchema]);

/** One request, and all that the team did for it. */
export const runSchema = z.object({
  id: runId,
  session: z.string(),
  /** The run whose conversation this one had as its context. */
  follows: runId.nullable(),
  replayOf: runId.nullable(),
  prompt: z.string(),
  startedAt: instant,
  endedAt: instant.nullable(),
  status: z.enum(["running", "ok", "failed", "cancelled", "interrupted"]),
  answer: z.string().nullable(),
  failure: failureSchema.nullable(),
  steps: z.array(stepSchema),
});

export type Run = z.infer<typeof runSchema>;
export type Step = z.infer<typeof stepSchema>;
export type Status = Run["status"];

/** A run with the runs that it follows, oldest first: all that its model could have seen. */
export interface Thread {
  run: Run;
  earlier: Run[];
}
