// Where two runs part ways.
import { callKey } from "../record/call.ts";
import type { Run, Step, ToolStep } from "../record/schema.ts";
import { failedItself, totalsOf } from "../record/summary.ts";
import { inReadingOrder } from "./steps.ts";

export type Pair<T> = [T, T];

export interface MemberComparison {
  member: string;
  /** How many calls, from the first on, both runs made alike. */
  sameCalls: number;
  /** The calls after those. A run that made no more has none. */
  fork?: Pair<ToolStep | undefined>;
  /** The first of the same calls that came out differently. */
  otherResult?: Pair<ToolStep>;
}

export interface Comparison {
  runs: Pair<Run>;
  members: MemberComparison[];
  /** The same calls, results, failures, outcome and answer. Models, tokens, cost and time may differ. */
  isSame: boolean;
}

export function compare(first: Run, second: Run): Comparison {
  const [ours, theirs] = [stepsByMember(first), stepsByMember(second)];
  const members = [...new Set([...ours.keys(), ...theirs.keys()])].map((member) =>
    compareCalls(member, callsIn(ours.get(member)), callsIn(theirs.get(member)))
  );
  const isSame = members.every(({ fork, otherResult }) => !fork && !otherResult) &&
    ending(first) === ending(second);
  return { runs: [first, second], members, isSame };
}

/** The first step at which a replay wanted something that its record does not have. */
export function firstUnrecorded({ steps }: Run): Step | undefined {
  return steps.find((step) => failedItself(step) && step.failure?.code === "NOT_RECORDED");
}

/** Task by task, since the order in which members that work side by side take their steps is chance. */
function stepsByMember(run: Run): Map<string, Step[]> {
  return Map.groupBy(inReadingOrder(run).map(({ step }) => step), ({ member }) => member);
}

function callsIn(steps: Step[] = []): ToolStep[] {
  return steps.filter((step) => step.kind === "tool");
}

function compareCalls(member: string, ours: ToolStep[], theirs: ToolStep[]): MemberComparison {
  let otherResult: Pair<ToolStep> | undefined;
  for (let sameCalls = 0;; sameCalls++) {
    const [a, b] = [ours[sameCalls], theirs[sameCalls]];
    if (!a && !b) return { member, sameCalls, otherResult };
    if (!a || !b || callKey(a) !== callKey(b)) return { member, sameCalls, otherResult, fork: [a, b] };
    if (a.failure?.code !== b.failure?.code || a.output !== b.output) otherResult ??= [a, b];
  }
}

function ending(run: Run): string {
  return JSON.stringify([run.status, run.answer, totalsOf(run).failures]);
}
