// Sorts all the text of a thread into what may support a claim and what may not.
import { commandOf } from "../../record/call.ts";
import { callsSeen } from "../../record/context.ts";
import type { Run, ToolStep } from "../../record/schema.ts";
import type { Thread } from "../../record/thread.ts";
import type { Shortfall } from "./claim.ts";
import { Corpus } from "./corpus.ts";
import { type Output, promptOutput, toolOutput } from "./outputs.ts";
import { addedLines, OwnWords } from "./own-words.ts";

type Exclusion = Extract<Shortfall, "own_words" | "report" | "not_shown">;

export interface Evidence {
  /** What tools returned and a model was shown. */
  shown: Corpus;
  /** What the user said. */
  given: Corpus;
  /** No evidence, but it may tell where an unsupported claim came from. */
  excluded: [Exclusion, Corpus][];
}

export function gatherEvidence(thread: Thread): Evidence {
  const { run, earlier } = thread;
  const seen = callsSeen(thread);
  const runs = [...earlier, run];
  const ownWords = new OwnWords();
  const shown: Output[] = [];
  const own: Output[] = [];
  const reports: Output[] = [];
  const unseen: (() => Output)[] = [];
  const runsOfCommand = new Map<string, Output[]>();

  for (const each of runs) {
    for (const step of each.steps) {
      if (step.kind !== "tool") continue;
      ownWords.add(step);
      if (step.diff !== undefined) own.push(toolOutput(each, step, addedLines(step).join("\n")));
      else if (step.action.kind === "delegate") reports.push(toolOutput(each, step, step.shown));
      else if (!reachedLead(step, each, seen)) unseen.push(() => toolOutput(each, step, step.shown));
      else {
        const output = toolOutput(each, step, step.shown);
        const isOwn = ownWords.testFor(step);
        const { yes = [], no = [] } = Object.groupBy(output.lines, (line) => isOwn(line) ? "yes" : "no");
        output.lines = no;
        shown.push(output);
        own.push({ ...output, lines: yes });
        if (step.withheld) unseen.push(() => toolOutput(each, { ...step, failure: null }, step.output));

        const same = runsOfCommand.getOrInsert(commandOf(step) || `${each.id} ${step.n}`, []);
        same.push(output);
        // A failure also voids what the same command printed earlier.
        for (const voided of step.failure ? same.splice(0) : []) voided.failed = true;
      }
    }
  }
  return {
    shown: new Corpus(() => shown),
    given: new Corpus(() => givenOutputs(runs, run)),
    excluded: [
      ["own_words", new Corpus(() => own)],
      ["report", new Corpus(() => reports)],
      ["not_shown", new Corpus(() => unseen.map((read) => read()))],
    ],
  };
}

function givenOutputs(runs: Run[], last: Run): Output[] {
  const [lead] = last.steps;
  return [
    promptOutput(last, "instructions", lead?.kind === "member" ? lead.instructions : ""),
    ...runs.flatMap((run) => [
      promptOutput(run, "prompt", run.prompt),
      ...run.steps.flatMap((step) =>
        step.kind === "user" ? promptOutput(run, "prompt", step.text, step.n) : []
      ),
    ]),
  ];
}

/** Whether a call's result was seen by its member, and that member's report by the next, up to the lead. */
function reachedLead(step: ToolStep, run: Run, seen: Set<ToolStep>): boolean {
  // A `verify` that passes is told to no model, but it is ivralo's own check of the answer.
  if (step.callId !== null && !seen.has(step)) return false;
  const member = run.steps[(step.parent ?? 0) - 1];
  const call = run.steps[(member?.parent ?? 0) - 1];
  return call?.kind !== "tool" || call.n < step.n && !member?.failure && reachedLead(call, run, seen);
}
