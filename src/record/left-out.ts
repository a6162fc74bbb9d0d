import * as z from "zod";
import { count } from "./step.ts";

/** What a request did not carry of the conversation, so that it would fit the window. */
export const leftOutSchema = z.object({
  /** Tool outputs that were replaced by a line saying so. */
  outputs: count,
  /** Messages that were dropped whole. */
  messages: count,
  characters: count,
});

export type LeftOut = z.infer<typeof leftOutSchema>;
