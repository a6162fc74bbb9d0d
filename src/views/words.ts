// How steps and claims are put into words, the same in every view.
import type { Finding } from "../analysis/findings.ts";
import type { Citation, Claim, Shortfall, Verdict } from "../analysis/why/why.ts";
import { asText } from "../base/text.ts";
import { isObject } from "../record/call.ts";
import { type Message, textOf } from "../record/message.ts";
import type { ModelStep, Run, Step, ToolStep } from "../record/schema.ts";
import { duration, plural, shortId, thousands } from "./format.ts";

interface CallWords {
  /** The main argument, and its name. */
  subject: string;
  label: string;
  others: [name: string, value: string][];
}

export function callWords({ action: { subject, keys }, args }: ToolStep): CallWords {
  if (!isObject(args)) return { subject, label: "arguments", others: [] };
  const others = Object.entries(args).filter(([name]) => !keys.includes(name));
  return { subject, label: keys.at(-1) ?? "", others: others.map(([name, value]) => [name, asText(value)]) };
}

/** What kind of thing a step did, and to what. */
export function stepWords(step: Step): { name: string; subject: string } {
  if (step.kind === "tool") return { name: step.name, subject: step.action.subject };
  return { name: step.kind === "member" ? "" : step.kind, subject: step.kind === "model" ? step.name : "" };
}

/** Whether an argument only says again what an edit's diff shows. */
export function isInDiff(name: string, { diff, args }: ToolStep): boolean {
  return Boolean(diff) && typeof Object(args)[name] === "string";
}

/** What a call's step knows beyond its arguments and output. */
export function callFacts({ approval, confined, outputBytes, withheld, output }: ToolStep): string[] {
  const answers = {
    once: "approved",
    session: "approved for the session",
    no: "declined",
    nobody: undefined,
  };
  const answer = approval && answers[approval.answer];
  return [
    answer && `${answer} after ${duration(approval.waitMs)}`,
    confined !== undefined && (confined ? "sandboxed" : "not sandboxed"),
    outputBytes && `${plural(outputBytes, "byte")} in all, of which head and tail are kept`,
    withheld &&
    `the model was not given ${thousands(withheld)} of these ${thousands(output.length)} characters`,
  ].filter((fact) => typeof fact === "string");
}

export function usageWords({ usage }: ModelStep): string {
  if (!usage) return "";
  const cached = usage.cacheRead ? ` (${thousands(usage.cacheRead)} cached)` : "";
  return `${thousands(usage.input)} in${cached}, ${thousands(usage.output)} out`;
}

/** What a provider's support would ask about an attempt. */
export function attemptFacts({ response, request, attempt, retryWaitMs }: ModelStep): string[] {
  const retried = retryWaitMs === undefined ? "" : `, retried after ${duration(retryWaitMs)}`;
  return [
    response ? `HTTP ${response.status}` : request && "no reply",
    response?.code,
    response?.requestId && `request ${response.requestId}`,
    request && `sent ${request.bytes} bytes`,
    `attempt ${attempt}${retried}`,
  ].filter((fact) => typeof fact === "string");
}

export function leftOutWords({ leftOut }: ModelStep): string | undefined {
  if (!leftOut) return undefined;
  const { outputs, messages, characters } = leftOut;
  const parts = [
    outputs > 0 && plural(outputs, "tool output"),
    messages > 0 && plural(messages, "earlier message"),
  ];
  return `left out to fit the window: ${parts.filter(Boolean).join(" and ")} (${
    plural(characters, "character")
  })`;
}

export interface MessageWords {
  role: string;
  text: string;
}

/** A message of a request to `model`, with each tool result apart. Reasoning goes back only to its author. */
export function messageWords(message: Message, model: string): MessageWords[] {
  const { role } = message;
  if (role === "tool") return message.results.map((result) => ({ role, text: textOf(result) }));
  if (role !== "assistant") return [{ role, text: textOf(message) }];
  const { reasoning, text, calls } = message.reply;
  const parts = [
    reasoning && message.model === model && `(reasoning) ${reasoning}`,
    text,
    ...calls.map((call) => `calls ${call.name} ${call.arguments}`),
  ];
  return [{ role, text: parts.filter(Boolean).join("\n") }];
}

/** Its size as a chat message in JSON, which is near to its size in any provider's format. */
export function bytesOf({ role, text }: MessageWords): number {
  return new TextEncoder().encode(JSON.stringify({ role, content: text })).length;
}

const MAX_STEPS_LISTED = 5;

/** The other steps of a finding that are worth listing, and how many more there are. */
export function alsoSteps({ also }: Finding): { listed: number[]; more: string } {
  const more = also.length - MAX_STEPS_LISTED;
  return { listed: also.slice(0, MAX_STEPS_LISTED), more: more > 0 ? ` and ${thousands(more)} more` : "" };
}

export function findingWords(finding: Finding): string {
  const { listed, more } = alsoSteps(finding);
  const also = listed.length > 0
    ? ` Also in ${listed.length > 1 ? "steps" : "step"} ${listed.join(", ")}${more}.`
    : "";
  return `step ${finding.step}: ${finding.message}${also}`;
}

/** Where a run stands among the others. */
export function placeWords({ session, origin, follows, replayOf, branch }: Run): string[] {
  return [
    `session ${session}`,
    origin && `from ${origin.agent}`,
    follows && `follows ${shortId(follows)}`,
    replayOf && `replay of ${shortId(replayOf)}${branch ? ` after step ${branch.after}` : ""}`,
  ]
    .filter((words) => typeof words === "string");
}

/** Undefined for a run that ivralo made. */
export function logLacksWords({ origin }: Run): string | undefined {
  return origin &&
    `The bytes that were sent are not recorded in ${origin.agent}'s log, so its system prompt and tools are not shown.`;
}

export const VERDICT_WORDS: Record<Verdict, string> = {
  found: "found",
  derived: "derived",
  from_prompt: "from the prompt",
  unchecked: "unchecked",
  unsupported: "unsupported",
};

/** Such as "3 found", for each verdict that some claim has. */
export function verdictCounts(claims: Claim[]): [Verdict, words: string][] {
  const groups = Map.groupBy(claims, ({ verdict }) => verdict);
  return (Object.keys(VERDICT_WORDS) as Verdict[]).filter((verdict) => groups.has(verdict))
    .map((verdict) => [verdict, `${groups.get(verdict)?.length} ${VERDICT_WORDS[verdict]}`]);
}

export function uncheckedWords({ kind, sources }: Claim): string {
  if (sources.length === 0) return "The steps neither bear it out nor say otherwise.";
  return kind === "sentence" ? "Closest, with the words that differ marked:" : "Closest, but no proof:";
}

/** Why the nearest thing is no source. */
export const SHORTFALL_WORDS: Record<Shortfall, string> = {
  differs: "it says something else",
  other_subject: "the same number, about something else",
  own_words: "the model wrote this itself",
  report: "a member's report, with no tool output beneath it",
  not_shown: "the model was never shown this",
  failed: "it tells of another outcome",
  outdated: "things changed after it",
};

/** The file and line or the address, where a source has one. */
export function placeOf({ file, line, url }: Citation): string | undefined {
  return file && line ? `${file}:${line}` : file ?? url;
}
