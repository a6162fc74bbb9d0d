// Sorts all the text of a thread into what may support a claim and what may not. Most claims need only
// a search of the raw text, so nothing is cut into lines until it is asked for.
import { commandOf } from "../../record/call.ts";
import { callsSeen } from "../../record/context.ts";
import type { Run, ToolStep } from "../../record/schema.ts";
import type { Thread } from "../../record/thread.ts";
import { Corpus } from "./corpus.ts";
import { type Call, type Line, type Output, promptOutput, toolOutput, writtenOutput } from "./outputs.ts";

/** A call's output that reached the answer, its diff or command, a member's report, or output that did not. */
export type Role = "shown" | "own_words" | "report" | "not_shown";

export interface Passage {
  role: Role;
  call: Call;
  /** Its call's place in the thread. */
  order: number;
  text: string;
  scans: number;
  tokens?: Set<string>;
  output?: Output;
}

const TOKEN = /[A-Za-z_]\w*|\d+/g;
/** After so many searches of a passage, listing its tokens is the quicker way. */
const MAX_SCANS = 100;
const STRING = /"[^"]{4,}"|'[^']{4,}'/g;
const PRINTS_OR_WRITES =
  /\b(?:echo|printf|print|console\.log|Write-(?:Output|Host)|Set-Content|sed +-i)\b|<</;

export class Evidence {
  readonly runs: Run[];
  /** Oldest first. */
  readonly calls: Call[];
  /** Those of the answer, in which it may bring in names and numbers of its own. */
  readonly codeBlocks: string[];
  /** What the user said, and the instructions. */
  readonly given = new Corpus(() => this.#givenOutputs());
  #passages: Passage[] | undefined;
  #latest: Map<string, number> | undefined;
  #printers: { at: number; command: string }[] | undefined;
  #written: Map<string, number> | undefined;
  readonly #recent = new Map<Role, Passage[]>();
  readonly #corpora = new Map<Role, Corpus>();

  /** `reach` is how many of the latest characters of each role are compared word by word. */
  constructor(readonly thread: Thread, private reach: number) {
    this.codeBlocks = thread.run.answer?.match(/```[^]*?```/g) ?? [];
    this.runs = [...thread.earlier, thread.run];
    this.calls = this.runs.flatMap((run) =>
      run.steps.flatMap((step) => step.kind === "tool" ? { run, step } : [])
    );
  }

  get passages(): Passage[] {
    if (this.#passages) return this.#passages;
    const seen = callsSeen(this.thread);
    return this.#passages = this.calls.flatMap((call, order) => {
      const { step } = call;
      const role = step.action.kind === "delegate"
        ? "report"
        : reachedLead(step, call.run, seen)
        ? "shown"
        : "not_shown";
      const texts: [Role, string | undefined][] = [
        ["own_words", step.diff ?? commandOf(step)],
        [role, step.diff === undefined ? step.shown : ""],
        ["not_shown", step.withheld ? step.output : ""],
      ];
      return texts.flatMap(([role, text]) => text ? { role, call, order, text, scans: 0 } : []);
    });
  }

  /** The passages of a role that are within reach. */
  recent(role: Role): Passage[] {
    return this.#recent.getOrInsertComputed(role, () => {
      const passages = this.passages.filter((passage) => passage.role === role);
      let length = 0;
      return passages.slice(
        Math.max(0, passages.findLastIndex(({ text }) => (length += text.length) > this.reach)),
      );
    });
  }

  corpus(role: Role): Corpus {
    return this.#corpora.getOrInsertComputed(
      role,
      () => new Corpus(() => this.recent(role).map((each) => this.read(each))),
    );
  }

  /** The passages of any age that a model saw or wrote and that have `text`, and not as a part of a longer word or number. Latest first. */
  *holding(text: string, role?: Role): Generator<Passage> {
    const tokens = tokensOf(text);
    for (const passage of this.passages.toReversed()) {
      if (role ? passage.role !== role : passage.role === "not_shown") continue;
      if (passage.scans++ === MAX_SCANS) passage.tokens = new Set(tokensOf(passage.text));
      if (passage.tokens && !tokens.every((token) => passage.tokens?.has(token))) continue;
      if (indexOfWhole(passage.text, text) >= 0) yield passage;
    }
  }

  has(text: string): boolean {
    return !this.holding(text).next().done;
  }

  read(passage: Passage): Output {
    if (passage.output) return passage.output;
    const { role, call, text } = passage;
    const output = role === "own_words" ? writtenOutput(call) : toolOutput(call, text);
    if (role === "shown") output.lines = output.lines.filter(this.#isNews(passage));
    output.isOutdated = this.isOutdated(passage);
    return passage.output = output;
  }

  /** Whether its command was run again or its file was edited since; or, for git's status, anything was. */
  isOutdated({ call: { step }, order }: Passage): boolean {
    this.#latest ??= new Map(this.calls.flatMap(({ step }, order): [string, number][] => {
      const changes = step.diff !== undefined ||
        /\bgit (?:checkout|restore|reset|commit|stash)/.test(commandOf(step));
      const key = step.diff === undefined ? commandOf(step) : step.source?.file;
      return [key, changes && "git"].flatMap((each) => each ? [[each, order]] : []);
    }));
    const keys = [
      commandOf(step) || step.source?.file,
      /\bgit (?:status|diff)/.test(commandOf(step)) && "git",
    ];
    return keys.some((key) => key && (this.#latest?.get(key) ?? 0) > order);
  }

  /** Text that a model wrote proves nothing when it is read back or printed. */
  #isNews({ call, order }: Passage): (line: Line) => boolean {
    const names = call.step.action.subject.match(/[\w-]+\.\w+/g) ?? [];
    this.#printers ??= this.calls.map(({ step }, at) => ({ at, command: commandOf(step) }))
      .filter(({ command }) => PRINTS_OR_WRITES.test(command));
    const writers = this.#printers
      .filter(({ at, command }) => at === order || at < order && names.some((name) => command.includes(name)))
      .map(({ command }) => new Set(command.replace(/\\[nt]/g, " ").match(TOKEN)));
    const written = this.#written ??= firstWritten(this.calls);
    return ({ text }) =>
      (written.get(text.trim()) ?? Infinity) > order &&
      !writers.some((tokens) => text.match(TOKEN)?.every((token) => tokens.has(token)));
  }

  #givenOutputs(): Output[] {
    const { run: last } = this.thread;
    const [lead] = last.steps;
    return [
      promptOutput(last, "instructions", lead?.kind === "member" ? lead.instructions : ""),
      ...this.runs.flatMap((run) => [
        promptOutput(run, "prompt", run.prompt),
        ...run.steps.flatMap((step) =>
          step.kind === "user" ? promptOutput(run, "prompt", step.text, step.n) : []
        ),
      ]),
    ];
  }
}

function tokensOf(text: string): string[] {
  // The groups of 27,600 are too common alone.
  return (text.match(TOKEN) ?? [] as string[]).concat(text.match(/\d,\d\d\d/g) ?? []);
}

/** Each line that an edit added, and each string in one that a program might print, with its call's place. */
function firstWritten(calls: Call[]): Map<string, number> {
  const written = new Map<string, number>();
  calls.forEach(({ step }, order) => {
    for (const line of step.diff?.match(/^\+.*/gm) ?? []) {
      written.getOrInsert(line.slice(1).trim(), order);
      for (const quoted of line.match(STRING) ?? []) written.getOrInsert(quoted.slice(1, -1).trim(), order);
    }
  });
  return written;
}

/** Whether a call's result was seen by its member, and that member's report by the next, up to the lead. */
function reachedLead(step: ToolStep, run: Run, seen: Set<ToolStep>): boolean {
  // A `verify` that passes is told to no model, but it is ivralo's own check of the answer.
  if (step.callId !== null && !seen.has(step)) return false;
  const member = run.steps[(step.parent ?? 0) - 1];
  const call = run.steps[(member?.parent ?? 0) - 1];
  return call?.kind !== "tool" || call.n < step.n && !member?.failure && reachedLead(call, run, seen);
}

const wholeForms = new Map<string, RegExp>();

/** Where `part` first stands in `text` with no more of a word or number on either side, or -1. */
export function indexOfWhole(text: string, part: string): number {
  return text.includes(part) ? text.search(wholeForms.getOrInsertComputed(part, wholeForm)) : -1;
}

function wholeForm(part: string): RegExp {
  const form = RegExp.escape(part);
  if (/^[\d.,]+$/.test(part)) return new RegExp(`${form}(?<!(?:\\w|\\d\\.)${form})(?!\\.?\\d)`);
  return new RegExp(`${/^\w/.test(part) ? "\\b" : ""}${form}${/\w$/.test(part) ? "\\b" : ""}`);
}
