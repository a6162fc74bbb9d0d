import * as z from "zod";
import { stepBase } from "./step.ts";

export const toolSpecSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  parameters: z.record(z.string(), z.unknown()),
});

const memberSchema = z.object({
  name: z.string(),
  model: z.string(),
  instructions: z.string(),
  /** The tools on offer, as the JSON text of `ToolSpec[]`: history keeps a long text once for all runs. */
  tools: z.string(),
});

/** One member's task, from the request to its answer. */
export const memberStepSchema = stepBase.extend({
  kind: z.literal("member"),
  ...memberSchema.shape,
  task: z.string(),
  answer: z.string().nullable(),
  /** On the lead's step, for a replay: the other members, whether or not they were given a task. */
  team: z.array(memberSchema).optional(),
  /** On the lead's step: the command that had to pass after edits. */
  verify: z.string().optional(),
});

export type MemberStep = z.infer<typeof memberStepSchema>;
export type MemberRecord = z.infer<typeof memberSchema>;
export type ToolSpec = z.infer<typeof toolSpecSchema>;
