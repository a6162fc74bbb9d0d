// How steps and claims are put into words, the same in every view.
import type { Finding } from "../analysis/findings.ts";
import type { Citation, Shortfall, Verdict } from "../analysis/why/why.ts";
import type { ModelStep, Run, Step, ToolStep } from "../record/schema.ts";
import { asText, duration, plural, shortId, thousands } from "./format.ts";

/** The arguments that say what a tool's call is about, in the order in which they are shown. */
const SUBJECT_ARGUMENTS = new Map([
  ["delegate", ["member", "task"]],
  ["shell", ["command"]],
  ["grep", ["pattern"]],
  ["read_url", ["url"]],
  ["search", ["query"]],
  ["read_file", ["path"]],
  ["list_files", ["path"]],
  ["write_file", ["path"]],
  ["edit_file", ["path"]],
]);

interface CallWords {
  /** The main argument, and its name. */
  subject: string;
  label: string;
  others: [name: string, value: string][];
}

export function callWords({ name: tool, args }: ToolStep): CallWords {
  if (typeof args !== "object" || args === null || Array.isArray(args)) {
    return { subject: asText(args), label: "arguments", others: [] };
  }
  const entries = new Map(Object.entries(args).map(([name, value]) => [name, asText(value)]));
  // A known tool takes no other's subject: shown without its name, a wrong argument would look right.
  const own = SUBJECT_ARGUMENTS.get(tool);
  const candidates = own ? [own] : [...SUBJECT_ARGUMENTS.values()];
  const names = candidates.find((each) => each.every((name) => entries.has(name))) ?? [];
  return {
    subject: names.map((name) => entries.get(name)).join(": "),
    label: names.at(-1) ?? "",
    others: [...entries].filter(([name]) => !names.includes(name)),
  };
}

/** What kind of thing a step did, and to what. */
export function stepWords(step: Step): { name: string; subject: string } {
  if (step.kind === "tool") return { name: step.name, subject: callWords(step).subject };
  return step.kind === "model" ? { name: "model", subject: step.name } : { name: "", subject: "" };
}

/** Whether an argument only says again what an edit's diff shows. */
export function isInDiff(name: string, { diff }: ToolStep): boolean {
  return Boolean(diff) && ["content", "old_text", "new_text"].includes(name);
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
    response ? `HTTP ${response.status}` : "no reply",
    response?.code,
    response?.requestId && `request ${response.requestId}`,
    `sent ${request.bytes} bytes`,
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
export function placeWords({ session, follows, replayOf }: Run): string[] {
  return [
    `session ${session}`,
    follows && `follows ${shortId(follows)}`,
    replayOf && `replay of ${shortId(replayOf)}`,
  ]
    .filter((words) => words !== null);
}

// What `why` found, in words, for any view.

export const VERDICT_WORDS: Record<Verdict, string> = {
  found: "found",
  derived: "derived",
  from_prompt: "from the prompt",
  unsupported: "unsupported",
};

/** Why the nearest thing is no source. */
export const SHORTFALL_WORDS: Record<Shortfall, string> = {
  differs: "it says something else",
  other_subject: "the same number, about something else",
  own_words: "the model wrote this itself",
  report: "a member's report, with no tool output beneath it",
  not_shown: "the model was never shown this",
  failed: "it tells of another outcome",
};

/** The file and line or the address, where a source has one. */
export function placeOf({ file, line, url }: Citation): string | undefined {
  return file && line ? `${file}:${line}` : file ?? url;
}
