import * as z from "zod";
import { stepBase } from "./step.ts";

const toolSpecSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  parameters: z.record(z.string(), z.unknown()),
});

/** One member's task, from the request to its answer. */
export const memberStepSchema = stepBase.extend({
  kind: z.literal("member"),
  model: z.string(),
  instructions: z.string(),
  /** The tools on offer, as the JSON text of `ToolSpec[]`: history keeps a long text once for all runs. */
  tools: z.string(),
  task: z.string(),
  answer: z.string().nullable(),
});

export type MemberStep = z.infer<typeof memberStepSchema>;
export type ToolSpec = z.infer<typeof toolSpecSchema>;
