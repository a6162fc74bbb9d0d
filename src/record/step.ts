// The record's shapes are schemas, so that a JSON export can be checked. Everything else imports
// their types alone, which keeps zod out of the commands that only read history.
import * as z from "zod";
import { FAILURE_CODES } from "./failure.ts";

export const count = z.int().nonnegative();

/** Milliseconds since 1970. */
export const instant = z.int().min(0).max(8.64e15);

export const failureSchema = z.object({
  code: z.enum(FAILURE_CODES),
  message: z.string(),
  from: count.optional(),
});

/** What the three kinds of step have in common. */
export const stepBase = z.object({
  /** Counts from 1 in a run, in the order in which steps began. */
  n: count,
  /** The member's step above a model or tool step; the `delegate` call above a member's step. */
  parent: count.nullable(),
  member: z.string(),
  /** The member's, model's or tool's name. */
  name: z.string(),
  startedAt: instant,
  /** Null while the step is going on, and where the process died in it. */
  endedAt: instant.nullable(),
  failure: failureSchema.nullable(),
  /** Set in an export where something in this step was redacted. */
  masked: z.literal(true).optional(),
});
