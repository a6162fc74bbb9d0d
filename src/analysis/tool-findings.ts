// Findings about the calls that a run made.
import type { Run } from "../record/run.ts";
import type { ToolStep } from "../record/tool-step.ts";
import { type Finding, finding } from "./finding.ts";

/** Tools that cannot change a file without a step that shows the edit. */
const ACCOUNTED_FOR = [
  "read_file",
  "list_files",
  "grep",
  "search",
  "read_url",
  "write_file",
  "edit_file",
  "delegate",
];

/** Looking twice is ordinary. Failing twice in the same way is not. */
const TIMES_TO_COUNT = { succeeded: 3, failed: 2 };

export function toolFindings({ steps, status }: Run): Finding[] {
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
      "last-command-failed",
      status === "ok" ? calls.filter(isCommand).slice(-1).filter(reallyFailed) : [],
      ({ failure }) => `The last command failed (${failure?.code}), and the run still answered.`,
    ),
  ];
}

function clippedWords({ name, output, outputBytes, withheld = 0 }: ToolStep): string {
  const share = Math.floor(100 * (output.length - withheld) / (outputBytes ?? output.length));
  return `The output of ${name} was clipped: the model was given ${share < 1 ? "under 1" : share}% of it.`;
}

function mayChangeFilesUnseen({ name, decision }: ToolStep): boolean {
  return !ACCOUNTED_FOR.includes(name) && decision !== undefined && decision.verdict !== "refuse";
}

/** Calls made again and again with nothing new in between: an edit or a new command is a reason to try again. */
function repeats(calls: ToolStep[]): ToolStep[][] {
  const streaks: ToolStep[][] = [];
  const latest = new Map<string, { streak: ToolStep[]; changes: number }>();
  let changes = 0;
  for (const call of calls) {
    const key = `${call.parent} ${call.name} ${JSON.stringify(call.args)}`;
    const before = latest.get(key);
    const isSame = before !== undefined && hasSameOutcome(call, before.streak[0]);
    if (call.diff && !call.failure || !isSame && mayChangeFilesUnseen(call)) changes++;
    const streak = isSame && before.changes === changes ? before.streak : [];
    if (streak.push(call) === TIMES_TO_COUNT[call.failure ? "failed" : "succeeded"]) streaks.push(streak);
    latest.set(key, { streak, changes });
  }
  return streaks;
}

/** A failing command's output often differs only in its timings. */
function hasSameOutcome(call: ToolStep, other?: ToolStep): boolean {
  return call.failure?.code === other?.failure?.code &&
    (call.failure !== null || call.output === other?.output);
}

/** Edits refused for that reason, and second reads that differ where the run itself changed nothing. */
function changedAfterReading(calls: ToolStep[]): ToolStep[] {
  const hashes = new Map<string, string>();
  return calls.filter((call) => {
    const { failure, source: { file, hash } = {} } = call;
    if (mayChangeFilesUnseen(call)) hashes.clear();
    if (failure) return failure.code === "CONFLICT" && failure.message.includes("changed since");
    if (!file || !hash) return false;
    const known = hashes.get(file) ?? hash;
    hashes.set(file, hash);
    return call.name === "read_file" && known !== hash;
  });
}

function isCommand({ name, callId }: ToolStep): boolean {
  return name === "shell" || callId === null;
}

/** A search that finds nothing exits with 1, and has done its job. */
function reallyFailed({ failure, exitCode, output, args }: ToolStep): boolean {
  const foundNothing = exitCode === 1 && !output.trim() &&
    /\b(grep|rg)\s[^;&|]*$/.test(commandOf(args).slice(-500));
  return failure !== null && !foundNothing;
}

function commandOf(args: unknown): string {
  const { command } = Object(args);
  return typeof command === "string" ? command : "";
}
