// Sorts all the text of a thread into what may support a claim and what may not.
import { posix } from "../../base/path.ts";
import { commandOf } from "../../record/call.ts";
import { callsSeen } from "../../record/context.ts";
import type { Run, ToolStep } from "../../record/schema.ts";
import type { Thread } from "../../record/thread.ts";
import type { Shortfall } from "./claim.ts";
import { Corpus } from "./corpus.ts";
import { type Line, type Output, promptOutput, toolOutput } from "./outputs.ts";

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

// Text that a model wrote proves nothing when it is read back.
const PRINTS_OR_WRITES =
  /\b(?:echo|printf|print|console\.log|Write-(?:Output|Host)|Set-Content|sed +-i)\b|<</;
const COPY = /\b(?:cp|mv|cat)(?: +-\w+)* +["']?([\w./-]+)["']? +(?:>+ *)?["']?([\w./-]+)/g;
const QUOTED = /"([^"\n]{4,})"|'([^'\n]{4,})'/g;

/** The lines that an edit added. */
function addedLines({ diff = "" }: ToolStep): string[] {
  return diff.split(/\r?\n/).slice(2).filter((line) => line.startsWith("+")).map((line) => line.slice(1));
}

function tokensOf(text: string): string[] {
  return text.match(/[\w\u00c0-\uffff]+/g) ?? [];
}

/** All that the models of a thread have written so far. */
class OwnWords {
  readonly #linesByFile = new Map<string, Set<string>>();
  /** Whole lines, and the strings in them that a program might print. */
  readonly #printable = new Set<string>();
  readonly #commands: { step: ToolStep; command: string; tokens: Set<string> }[] = [];

  add(step: ToolStep): void {
    const command = commandOf(step);
    const writes = PRINTS_OR_WRITES.test(command);
    if (writes) {
      this.#commands.push({ step, command, tokens: new Set(tokensOf(command.replace(/\\[nt]/g, " "))) });
    }
    for (const [, from = "", to = ""] of command.matchAll(COPY)) {
      const lines = this.#linesByFile.get(posix.normalize(from));
      if (!lines) continue;
      // The target may be a folder.
      for (const copy of [posix.normalize(to), posix.join(to, posix.basename(from))]) {
        this.#linesByFile.set(copy, new Set(lines));
      }
    }
    const file = step.source?.file ?? "";
    for (const line of writes ? command.split("\n") : addedLines(step)) {
      if (file) this.#linesByFile.getOrInsert(file, new Set()).add(line.trim());
      this.#printable.add(line.trim());
      for (const [, double, single] of line.matchAll(QUOTED)) {
        this.#printable.add((double ?? single ?? "").trim());
      }
    }
  }

  /** A test for the lines that `step` showed. */
  testFor(step: ToolStep): (line: Line) => boolean {
    const readBy = commandOf(step).match(/[\w./-]+\.\w+/g) ?? [];
    const writersByFile = new Map<string | undefined, Set<string>[]>();
    const writersOf = (file: string | undefined): Set<string>[] => {
      const names = (file ? [file] : readBy).map((path) => path.replace(/.*\//, ""));
      return this.#commands
        .filter((writer) => writer.step === step || names.some((name) => writer.command.includes(name)))
        .map(({ tokens }) => tokens);
    };
    return ({ text, file }) => {
      const written = file === undefined || file.startsWith("/")
        ? this.#printable
        : this.#linesByFile.get(file);
      return written?.has(text.trim()) ||
        writersByFile.getOrInsertComputed(file, writersOf).some((tokens) =>
          tokensOf(text).every((token) => tokens.has(token))
        );
    };
  }
}
