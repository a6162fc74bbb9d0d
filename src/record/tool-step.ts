import * as z from "zod";
import { count, stepBase } from "./step.ts";

const decisionSchema = z.object({
  verdict: z.enum(["allow", "ask", "refuse"]),
  rule: z.string(),
  reason: z.string(),
});

const sourceSchema = z.object({
  /** Relative to the workspace, with forward slashes. */
  file: z.string().optional(),
  /** The first line of the file that the output shows. */
  line: count.optional(),
  /** Where it shows only a part of the file: how many whole lines, and how many the file has. */
  part: z.object({ lines: count, of: count }).optional(),
  /** `sha256` of the file's bytes as the call left them. */
  hash: z.string().optional(),
  url: z.string().optional(),
});

/** One tool call. */
export const toolStepSchema = stepBase.extend({
  kind: z.literal("tool"),
  /** The `id` of the model's call. Null for `verify`, which ivralo runs of its own accord. */
  callId: z.string().nullable(),
  /** The parsed arguments, or their text where that is not JSON. */
  args: z.unknown(),
  decision: decisionSchema.optional(),
  /** The outcome of an `ask` decision. */
  approval: z.object({ answer: z.enum(["once", "session", "no", "nobody"]), waitMs: count }).optional(),
  /** What the tool produced. */
  output: z.string(),
  /** The true size, where the output was too large to keep whole. */
  outputBytes: count.optional(),
  /** What the model was given: the failure, if any, and as much of the output as it had room for. */
  shown: z.string(),
  /** How many characters of `output` are missing from `shown`. */
  withheld: count.optional(),
  source: sourceSchema.optional(),
  /** A unified diff of an edit. */
  diff: z.string().optional(),
  exitCode: z.int().optional(),
  /** Whether a command ran in the system's sandbox. */
  confined: z.boolean().optional(),
});

export type ToolStep = z.infer<typeof toolStepSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type Approval = NonNullable<ToolStep["approval"]>;
export type Source = z.infer<typeof sourceSchema>;
