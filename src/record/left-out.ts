import * as z from "zod";
import { count } from "./step.ts";

/** Where a conversation was cut, as places in its whole list of messages. */
const cutSchema = z.object({
  /** The messages before this one are in their short form. */
  shortened: count,
  /** Those before this one are dropped, but for the system message and `task`. */
  dropped: count,
  /** The task at the time of the cut, which stays whole. */
  task: count,
});

/** What a request did not carry of the conversation, so that it would fit the window. */
export const leftOutSchema = z.object({
  /** Tool outputs that were replaced by a line saying so. */
  outputs: count,
  /** Messages that were dropped, and earlier prompts of which only the start was kept. */
  messages: count,
  characters: count,
  /** Lets the next run cut in the same places. `of` is the whole list's length. */
  cut: cutSchema.extend({ of: count }).optional(),
});

export type LeftOut = z.infer<typeof leftOutSchema>;
export type Cut = z.infer<typeof cutSchema>;
