// The record's shapes. They are schemas, so that a JSON export can be checked. Everything else imports
// their types alone, which keeps zod out of the commands that only read history.
import * as z from "zod";
import { FAILURE_CODES } from "../base/errors.ts";

const count = z.int().nonnegative();
/** Milliseconds since 1970. */
const instant = z.int().min(0).max(8.64e15);
const runId = z.string().regex(/^[0-9a-f]{32}$/);

const failureSchema = z.object({
  code: z.enum(FAILURE_CODES),
  message: z.string(),
  from: count.optional(),
  stale: z.literal(true).optional(),
});

/** `data` is in base64. History stores it once, under its hash, as it does any long text. */
const imageSchema = z.object({ type: z.literal("image"), mediaType: z.string(), data: z.string() });
/** The images that a model is given after a step's text. */
const images = z.array(imageSchema).optional();

const stepBase = z.object({
  /** Counts from 1 in a run, in the order in which steps began. */
  n: count,
  /** The `delegate` call above a member's step, and the member's step above any other. */
  parent: count.nullable(),
  member: z.string(),
  /** The member's, model's or tool's name, or else the step's kind. */
  name: z.string(),
  startedAt: instant,
  /** Null while the step is going on, and where the process died in it. */
  endedAt: instant.nullable(),
  failure: failureSchema.nullable(),
  /** Set in an export where something in this step was redacted. */
  masked: z.literal(true).optional(),
});

const memberSchema = z.object({
  name: z.string(),
  model: z.string(),
  /** How hard the model was asked to reason. */
  effort: z.string().optional(),
  instructions: z.string(),
  /** The files that `instructions` draws on. */
  instructionFiles: z.array(z.string()).optional(),
  /** The tools on offer, as the JSON text of `ToolSpec[]`: history keeps a long text once for all runs. */
  tools: z.string(),
});

/** One member's task, from the request to its answer. */
export const memberStepSchema = stepBase.extend({
  kind: z.literal("member"),
  ...memberSchema.shape,
  task: z.string(),
  images,
  answer: z.string().nullable(),
  /** On the lead's step, for a replay: the other members, whether or not they were given a task. */
  team: z.array(memberSchema).optional(),
  /** On the lead's step: the command that had to pass after edits. */
  verify: z.string().optional(),
  /** On the lead's step: an answer's unsupported claims were to be sent back, once. */
  strict: z.boolean().optional(),
});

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
  /** Dollars that the request would have saved had all its input been read from the cache. */
  uncachedCost: z.number().optional(),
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

/** Where a conversation was cut, as places in its whole list of messages. */
const cutSchema = z.object({
  /** The messages before this one are in their short form. */
  shortened: count,
  /** Those before this one are dropped, but for the system message and `task`. */
  dropped: count,
  /** The task at the time of the cut, which stays whole. */
  task: count,
  /** The last dropped message is tool results that no request had carried, and the note in its place has them. */
  quotes: z.literal(true).optional(),
});

/** What a request did not carry of the conversation, so that it would fit the window. */
const leftOutSchema = z.object({
  /** Tool outputs that were replaced by a line saying so. */
  outputs: count,
  /** Messages that were dropped, and earlier prompts of which only the start was kept. */
  messages: count,
  characters: count,
  /** `of` is the whole list's length. */
  cut: cutSchema.extend({ of: count }).optional(),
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
  /** The bytes that were sent, as evidence. Other agents' logs have none. What the model saw is `contextAt`. */
  request: requestSchema.optional(),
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

/** What a call does, in words that hold for any agent's tools. */
const actionSchema = z.object({
  kind: z.enum(["read", "search", "edit", "command", "fetch", "delegate", "other"]),
  /** A path, a pattern, a command or an address. Empty where the call names none. */
  subject: z.string(),
  /** The names of the arguments that `subject` is made of. */
  keys: z.array(z.string()),
});

const decisionSchema = z.object({
  verdict: z.enum(["allow", "ask", "refuse"]),
  rule: z.string(),
  reason: z.string(),
  /** The starts of commands that "always" would allow, where those settle all that is asked about. */
  prefixes: z.array(z.string()).optional(),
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
  /** The `id` of the model's call. Null where no model asked for it, as for `verify`. */
  callId: z.string().nullable(),
  /** The parsed arguments, or their text where that is not JSON. */
  args: z.unknown(),
  action: actionSchema,
  decision: decisionSchema.optional(),
  /** The outcome of an `ask` decision. */
  approval: z.object({ answer: z.enum(["once", "session", "no", "nobody"]), waitMs: count }).optional(),
  /** What the tool produced. */
  output: z.string(),
  /** The true size, where the output was too large to keep whole. */
  outputBytes: count.optional(),
  /** What the model was given: the failure, if any, and as much of the output as it had room for. */
  shown: z.string(),
  images,
  /** The lines of `shown` that the agent wrote itself, such as the failure or a note of a cut. */
  remarks: z.array(z.string()).optional(),
  /** How many characters of `output` are missing from `shown`. */
  withheld: count.optional(),
  source: sourceSchema.optional(),
  /** Each line of the output is a number, a tab and that line of `source.file`; or FILE:LINE:TEXT; or a path. */
  layout: z.enum(["numbered", "matches", "paths"]).optional(),
  /** A unified diff of an edit. */
  diff: z.string().optional(),
  exitCode: z.int().optional(),
  /** Whether a command ran in the system's sandbox. */
  confined: z.boolean().optional(),
});

/** What the user said in mid-run. It goes into the lead's next request. */
const userStepSchema = stepBase.extend({ kind: z.literal("user"), text: z.string(), images });

/** From here on, the model is given `text` in place of the conversation up to and including a step. */
const summaryStepSchema = stepBase.extend({
  kind: z.literal("summary"),
  text: z.string(),
  through: z.object({ run: runId, step: count }),
});

const stepSchema = z.discriminatedUnion("kind", [
  memberStepSchema,
  modelStepSchema,
  toolStepSchema,
  userStepSchema,
  summaryStepSchema,
]);

/** A file that a run changed. `step` is the call that did it, where that is known. */
const changeSchema = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted"]),
  step: count.optional(),
});

/** One request, and all that the team did for it. */
export const runSchema = z.object({
  id: runId,
  session: z.string(),
  /** The run whose conversation this one had as its context. */
  follows: runId.nullable(),
  replayOf: runId.nullable(),
  /** Where a replay left its original: the last step that they share, and in words what was changed. */
  branch: z.object({ after: count, differences: z.array(z.string()) }).optional(),
  /** The agent that made the run, where that was not ivralo. */
  origin: z.object({ agent: z.string(), version: z.string().optional() }).optional(),
  prompt: z.string(),
  startedAt: instant,
  endedAt: instant.nullable(),
  status: z.enum(["running", "ok", "failed", "cancelled", "interrupted"]),
  answer: z.string().nullable(),
  failure: failureSchema.nullable(),
  /** Absent where they are not known. */
  changes: z.array(changeSchema).optional(),
  steps: z.array(stepSchema),
});

export type Run = z.infer<typeof runSchema>;
export type Change = z.infer<typeof changeSchema>;
export type Status = Run["status"];
export type Step = z.infer<typeof stepSchema>;
export type MemberStep = z.infer<typeof memberStepSchema>;
export type ModelStep = z.infer<typeof modelStepSchema>;
export type ToolStep = z.infer<typeof toolStepSchema>;
export type SummaryStep = z.infer<typeof summaryStepSchema>;
export type Member = z.infer<typeof memberSchema>;
export type ImagePart = z.infer<typeof imageSchema>;
export type Call = z.infer<typeof callSchema>;
export type Reply = z.infer<typeof replySchema>;
export type Usage = z.infer<typeof usageSchema>;
export type SentRequest = z.infer<typeof requestSchema>;
export type LeftOut = z.infer<typeof leftOutSchema>;
export type Cut = z.infer<typeof cutSchema>;
export type CallAction = z.infer<typeof actionSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type Approval = NonNullable<ToolStep["approval"]>;
export type Source = z.infer<typeof sourceSchema>;

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}
