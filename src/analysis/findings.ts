import { callKey } from "../record/call.ts";
import type { ModelStep, Run, ToolStep } from "../record/schema.ts";
import { lastMoment } from "../record/summary.ts";
import { modelSteps, type Thread, toolsOf } from "../record/thread.ts";
import { claimWords, mayHaveClaims, unsupportedClaims } from "./claims.ts";
import { hiddenFailure } from "./commands/checks.ts";
import { shortenings, timeWaiting, waitOf } from "./steps.ts";
import { isCallInText } from "./text-call.ts";
import { tokenFindings } from "./token-findings.ts";
import type { Claim, Kind } from "./why/claim.ts";

export type FindingKind =
  | "context-overflow"
  | "context-dropped"
  | "context-nearly-full"
  | "context-truncated"
  | "cache-missed"
  | "output-clipped"
  | "reply-cut-off"
  | "call-as-text"
  | "repeated-call"
  | "file-changed"
  | "last-command-failed"
  | "hidden-failure"
  | `unsupported-${Kind}`
  | "mostly-waiting";

/** Something that may explain a bad run. */
export interface Finding {
  kind: FindingKind;
  step: number;
  message: string;
  /** The other steps in which the same happened. */
  also: number[];
}

/** One finding for all the steps that show the same thing, in words about the first. */
function finding<S extends { n: number }>(
  kind: FindingKind,
  [first, ...others]: S[],
  words: (first: S) => string,
): Finding[] {
  return first ? [{ kind, step: first.n, message: words(first), also: others.map(({ n }) => n) }] : [];
}

/** A shorter wait troubles nobody, however quick the rest of the run was. */
const MIN_WAIT_MS = 2000;
const MAX_CLAIMS_NAMED = 5;

/**
 * What most likely went wrong in a run, in the order of its steps. A clean run has none.
 * `thread` is called only where the earlier runs are needed.
 */
export async function findings(run: Run, thread: () => Thread | Promise<Thread>): Promise<Finding[]> {
  let loaded: Thread | Promise<Thread> | undefined;
  const load = (): Thread | Promise<Thread> => loaded ??= thread();
  return [contextFindings, replyFindings, toolFindings, waitFindings]
    .flatMap((find) => find(run))
    .concat(mayHaveClaims(run) ? await claimFindings(await load()) : [])
    .concat(await tokenFindings(run, load))
    .sort((a, b) => a.step - b.step);
}

/** One for each kind of claim. */
async function claimFindings(thread: Thread): Promise<Finding[]> {
  const byKind = Map.groupBy(await unsupportedClaims(thread), ({ kind }) => kind);
  return [...byKind].flatMap(([kind, claims]) =>
    finding(
      `unsupported-${kind}`,
      modelSteps(thread.run).slice(-1),
      () => claimsWords(kind, claims, thread.run),
    )
  );
}

function claimsWords(kind: Kind, claims: Claim[], run: Run): string {
  const named = claims.slice(0, MAX_CLAIMS_NAMED);
  const more = claims.length > MAX_CLAIMS_NAMED ? " and more" : "";
  const list = `${named.map(({ text }) => `"${text}"`).join(", ")}${more}`;
  if (kind === "number" && !named.some(({ reason }) => reason)) {
    return `The answer says ${list}, which no tool output supports.`;
  }
  if (kind === "name") return `The answer names ${list}, which the model neither saw nor wrote.`;
  return `The answer says ${named.map((claim) => claimWords(claim, run)).join("; ")}${more}.`;
}

function waitFindings(run: Run): Finding[] {
  const end = lastMoment(run);
  const waits = run.steps.flatMap((step) => {
    const wait = waitOf(step, end);
    return wait ? [{ ...wait, n: step.n }] : [];
  });
  const waited = timeWaiting(waits);
  const share = waited / (end - run.startedAt);
  if (waited < MIN_WAIT_MS || share <= 0.5) return [];
  const causes = new Set(waits.map(({ cause }) => cause === "retry" ? "to retry a request" : "for approval"));
  return finding(
    "mostly-waiting",
    waits,
    () => `Most of the time (${Math.floor(share * 100)}%) went to waiting ${[...causes].join(" and ")}.`,
  );
}

const NEARLY_FULL = 0.85;

function contextFindings(run: Run): Finding[] {
  const requests = modelSteps(run);
  const overflows = requests.filter((step) => step.overflow);
  const shortened = shortenings(run);
  const pastFull = new Set([...overflows, ...shortened].map((step) => step.parent));
  const fullest = requests.filter((step) => !pastFull.has(step.parent) && fullness(step) >= NEARLY_FULL)
    .sort((a, b) => fullness(b) - fullness(a)).slice(0, 1);
  return [
    ...finding("context-overflow", overflows, () => "The request did not fit the model's context window."),
    ...finding(
      "context-dropped",
      shortened,
      ({ member }) =>
        `Context was dropped to fit the window: from here on, ${member} no longer saw all of it.`,
    ),
    ...finding(
      "context-nearly-full",
      fullest,
      (step) =>
        `The context was nearly full: the request took ${Math.floor(fullness(step) * 100)}% of the window.`,
    ),
  ];
}

function fullness({ usage, window }: ModelStep): number {
  return usage && window ? usage.input / window : 0;
}

function replyFindings(run: Run): Finding[] {
  const requests = modelSteps(run);
  return [
    ...finding(
      "reply-cut-off",
      requests.filter(({ reply }) => reply?.cutOff),
      () => "The model ran out of room, and its reply was cut off.",
    ),
    ...finding(
      "call-as-text",
      requests.filter((step) => wroteCallAsText(step, run)),
      () => "The model wrote a tool call as plain text, so nothing ran. It may not support tools well.",
    ),
  ];
}

function wroteCallAsText({ reply, parent }: ModelStep, { steps }: Run): boolean {
  const asker = steps[(parent ?? 0) - 1];
  if (!reply?.text || reply.calls.length > 0 || asker?.kind !== "member") return false;
  return isCallInText(reply.text, toolsOf(asker).map(({ name }) => name));
}

/** Looking twice is ordinary. Failing twice in the same way is not. */
const TIMES_TO_COUNT = { succeeded: 3, failed: 2 };

function toolFindings({ steps, status }: Run): Finding[] {
  const calls = steps.filter((step) => step.kind === "tool");
  return [
    ...finding("output-clipped", calls.filter((call) => call.withheld || call.outputBytes), clippedWords),
    ...repeats(calls).flatMap((same) =>
      finding(
        "repeated-call",
        same,
        ({ name }) => `The same ${name} call was repeated: ${same.length} times, with the same outcome.`,
      )
    ),
    ...finding(
      "file-changed",
      changedAfterReading(calls),
      (call) => `${call.source?.file ?? "A file"} changed after it was read, so the model had an old copy.`,
    ),
    ...finding(
      "hidden-failure",
      status === "ok"
        ? calls.filter(({ action }) => action.kind === "command").slice(-1).filter(hiddenFailure)
        : [],
      (call) => `The last command ended with status 0, but its check failed: ${hiddenFailure(call)}`,
    ),
    ...finding(
      "last-command-failed",
      status === "ok"
        ? calls.filter(({ action }) => action.kind === "command").slice(-1).filter(reallyFailed)
        : [],
      ({ failure }) => `The last command failed (${failure?.code}), and the run still answered.`,
    ),
  ];
}

function clippedWords({ name, output, outputBytes, withheld = 0 }: ToolStep): string {
  const share = Math.floor(100 * (output.length - withheld) / (outputBytes ?? output.length));
  return `The output of ${name} was clipped: the model was given ${share < 1 ? "under 1" : share}% of it.`;
}

/** Without a step that shows the edit. */
function mayChangeFilesUnseen({ action: { kind }, decision }: ToolStep): boolean {
  return (kind === "command" || kind === "other") && decision !== undefined && decision.verdict !== "refuse";
}

/** Calls made again and again with nothing new in between: an edit or a new command is a reason to try again. */
function repeats(calls: ToolStep[]): ToolStep[][] {
  const streaks: ToolStep[][] = [];
  const latest = new Map<string, { streak: ToolStep[]; changes: number }>();
  let changes = 0;
  for (const call of calls) {
    const key = `${call.parent} ${callKey(call)}`;
    const before = latest.get(key);
    const isSame = before !== undefined && hasSameOutcome(call, before.streak[0]);
    if (call.diff && !call.failure || !isSame && mayChangeFilesUnseen(call)) changes++;
    const streak = isSame && before.changes === changes ? before.streak : [];
    if (streak.push(call) === TIMES_TO_COUNT[call.failure ? "failed" : "succeeded"]) streaks.push(streak);
    latest.set(key, { streak, changes });
  }
  return streaks;
}

/** A failing command's output may differ in its timings. */
function hasSameOutcome(call: ToolStep, other?: ToolStep): boolean {
  const untimed = (text = ""): string => call.failure ? text.replace(TIMING, "") : text;
  return call.failure?.code === other?.failure?.code && untimed(call.output) === untimed(other?.output);
}

const TIMING = /\b\d+(?:\.\d+)? ?[mµn]?s\b|\b\d+(?:[.:]\d+)+|0x[\da-f]+/g;

/** Edits refused for that reason, and second reads that differ where the run itself changed nothing. */
function changedAfterReading(calls: ToolStep[]): ToolStep[] {
  const hashes = new Map<string, string>();
  return calls.filter((call) => {
    const { failure, source: { file, hash } = {} } = call;
    if (mayChangeFilesUnseen(call)) hashes.clear();
    if (failure) return failure.stale;
    if (!file || !hash) return false;
    const known = hashes.get(file) ?? hash;
    hashes.set(file, hash);
    return call.action.kind === "read" && known !== hash;
  });
}

/** A search that finds nothing exits with 1, and has done its job. */
function reallyFailed({ failure, exitCode, output, action }: ToolStep): boolean {
  const foundNothing = exitCode === 1 && !output.trim() &&
    /\b(grep|rg)\s[^;&|]*$/.test(action.subject.slice(-500));
  return failure !== null && !foundNothing;
}
