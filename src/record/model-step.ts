import * as z from "zod";
import { leftOutSchema } from "./left-out.ts";
import { count, stepBase } from "./step.ts";

const callSchema = z.object({
  /** Ours: unique in a conversation, and in a form that every provider accepts. */
  id: z.string(),
  providerId: z.string().optional(),
  name: z.string(),
  /** As the model wrote them, so not always valid JSON. */
  arguments: z.string(),
});

const replySchema = z.object({
  text: z.string(),
  reasoning: z.string().optional(),
  calls: z.array(callSchema),
  /** The model ran out of room for its reply. */
  cutOff: z.literal(true).optional(),
  /** Provider blocks that must go back unchanged to the model that wrote them, such as signatures. */
  native: z.unknown().optional(),
  /** Where those hold only after the very same request: its fingerprint. */
  boundTo: z.number().optional(),
});

const usageSchema = z.object({
  /** All input tokens, those read from or written to a cache included. */
  input: count,
  cacheRead: count.optional(),
  cacheWrite: count.optional(),
  /** All output tokens, reasoning included. */
  output: count,
  reasoning: count.optional(),
  /** The provider's own figures. */
  raw: z.record(z.string(), z.unknown()),
});

/** A request's body, as its difference from an earlier one. `rebuildBody` gives the bytes back. */
const requestSchema = z.object({
  url: z.string(),
  /** The body's JSON up to and including the bracket that opens its list of messages. */
  head: z.string(),
  /** The earlier request whose first `kept` messages this one repeats; `run` where that was another run. */
  base: z.object({ run: z.string().optional(), step: count, kept: count }).nullable(),
  /** The messages after those, in the provider's format. */
  added: z.array(z.unknown()),
  bytes: count,
  sha256: z.string(),
});

const responseSchema = z.object({
  status: count,
  requestId: z.string().optional(),
  /** The provider's name for the error. */
  code: z.string().optional(),
  /** The start of a failed reply. */
  body: z.string().optional(),
});

/** One attempt at a model request. */
export const modelStepSchema = stepBase.extend({
  kind: z.literal("model"),
  attempt: count,
  /** What ivralo itself told the model just before this request, such as that `verify` failed. */
  note: z.string().optional(),
  /** The context window in tokens, where it is known. */
  window: count.optional(),
  leftOut: leftOutSchema.optional(),
  request: requestSchema,
  /** Absent where the server sent no status. */
  response: responseSchema.optional(),
  /** On a failed attempt: the text that had arrived, and no calls. */
  reply: replySchema.optional(),
  usage: usageSchema.optional(),
  /** Dollars. Null where the price is unknown; absent where nothing was used. */
  cost: z.union([z.number(), z.literal("local")]).nullable().optional(),
  /** The request did not fit the model's window. */
  overflow: z.literal(true).optional(),
  /** How long ivralo waited after this attempt before it tried again. */
  retryWaitMs: count.optional(),
});

export type ModelStep = z.infer<typeof modelStepSchema>;
export type Call = z.infer<typeof callSchema>;
export type Reply = z.infer<typeof replySchema>;
export type Usage = z.infer<typeof usageSchema>;
export type SentRequest = z.infer<typeof requestSchema>;
