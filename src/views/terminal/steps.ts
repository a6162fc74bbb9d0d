import { hiddenFailure } from "../../analysis/commands/checks.ts";
import { shortenings } from "../../analysis/steps.ts";
import type { MemberStep, ModelStep, Step, ToolStep } from "../../record/schema.ts";
import { durationOf, failedItself } from "../../record/summary.ts";
import { duration } from "../format.ts";
import {
  attemptFacts,
  callFacts,
  callWords,
  isInDiff,
  leftOutWords,
  stepWords,
  usageWords,
} from "../words.ts";
import { diffLine, type Style } from "./style.ts";
import { columns, headAndTail, inert, lines, oneLine, pad, wrapped } from "./text.ts";

const MAX_WIDTH = { member: 32, name: 32, subject: 60, time: 8, outcome: 60 };
const MIN_SUBJECT_WIDTH = 16;
const GAP = "  ";
const CHECK_FAILED = "check failed";

type Column = keyof typeof MAX_WIDTH;
type Cells = Record<Column, string>;

function cells(step: Step): Cells {
  const { member, failure } = step;
  const ms = durationOf(step);
  const time = ms === null ? "" : duration(ms);
  const usage = step.kind === "model"
    ? usageWords(step)
    : step.kind === "tool" && hiddenFailure(step)
    ? CHECK_FAILED
    : "";
  const outcome = failure ? `failed ${failure.code}` : ms === null ? "running" : usage;
  return { member, ...stepWords(step), time, outcome };
}

/** A row for each step, with what it sent and got beneath. */
export function renderSteps(steps: Step[], style: Style, depth: Depth): string[] {
  const rows = steps.map((step) => ({ step, text: cells(step) }));
  const widest = (column: Column, limit = MAX_WIDTH[column]): number =>
    rows.reduce((most, { text }) => Math.max(most, columns(oneLine(text[column], limit))), 0);
  const n = Math.max(2, String(steps.at(-1)?.n).length);
  const [member, name, time] = [widest("member"), widest("name"), widest("time")];
  const left = style.width - n - member - name - time - widest("outcome") - 5 * GAP.length;
  const subject = widest("subject", Math.min(Math.max(MIN_SUBJECT_WIDTH, left), MAX_WIDTH.subject));
  const indent = n + 2 * GAP.length;
  const shortened = new Set<Step>(shortenings({ steps }));

  return rows.flatMap(({ step, text }) => {
    const cell = (column: Column, width: number): string => pad(oneLine(text[column], width), width);
    const paint = step.failure || text.outcome === CHECK_FAILED
      ? style.red
      : step.endedAt === null
      ? style.yellow
      : style.dim;
    const row = [
      style.dim(String(step.n).padStart(n)),
      step.parent === 1 || step.n === 1 ? cell("member", member) : style.cyan(cell("member", member)),
      step.kind === "tool" ? style.bold(cell("name", name)) : cell("name", name),
      step.kind === "model" ? style.dim(cell("subject", subject)) : cell("subject", subject),
      style.dim(text.time.padStart(time)),
      paint(text.outcome),
    ];
    const showsSubject = oneLine(text.subject, subject) !== inert(text.subject);
    const details = stepDetails(step, {
      style,
      depth,
      indent,
      showsSubject,
      isShortened: shortened.has(step),
    });
    return [row.join(GAP).trimEnd(), ...details.map((line) => line && " ".repeat(indent) + line)];
  });
}

const MAX_LABEL_WIDTH = 60;

/** `brief` cuts long texts to head and tail. `alone` is `full` with what the model was given as well. */
export type Depth = "brief" | "full" | "alone";

interface Layout {
  style: Style;
  depth: Depth;
  indent: number;
  /** The row had no room for the call's main argument. */
  showsSubject: boolean;
  /** The request left out more than the one before. */
  isShortened: boolean;
}

interface Writer extends Layout {
  full: boolean;
  /** Recorded text, line for line. */
  block(text: string | null | undefined, label?: string): string[];
  sentences(text?: string): string[];
  failure: string[];
}

function stepDetails(step: Step, layout: Layout): string[] {
  const { style, depth, indent } = layout;
  const full = depth !== "brief";
  const block: Writer["block"] = (text, label) => {
    const body = full ? lines(text ?? "") : headAndTail(text ?? "", `--step ${step.n}`);
    if (!label || body.length === 0) return body;
    const heading = style.dim(`${oneLine(label, MAX_LABEL_WIDTH)}:`);
    return body.length === 1 ? [`${heading} ${body[0]}`] : [heading, ...body.map((line) => `  ${line}`)];
  };
  const sentences = (text = ""): string[] => wrapped(text, style, indent);
  const failure = failedItself(step) ? block(step.failure?.message).flatMap(sentences).map(style.red) : [];
  const writer = { ...layout, full, block, sentences, failure };
  switch (step.kind) {
    case "member":
      return memberDetails(step, writer);
    case "model":
      return modelDetails(step, writer);
    case "tool":
      return toolDetails(step, writer);
    case "user":
    case "summary":
      return [...block(step.text), ...failure];
  }
}

function memberDetails(step: MemberStep, { block, full, depth, failure }: Writer): string[] {
  if (!full) return failure;
  return [
    ...block(step.model, "model"),
    ...block(step.instructions, "instructions"),
    ...block(step.task, "task"),
    ...depth === "alone" ? block(step.answer, "answer") : [],
    ...failure,
  ];
}

function modelDetails(step: ModelStep, writer: Writer): string[] {
  const { block, sentences, style, full, depth, failure, isShortened } = writer;
  const { reply, response } = step;
  // A reply without calls is the answer, which stands at the end of the trace or under its `delegate` call.
  const showsText = full || step.failure || reply?.cutOff || reply?.calls.length;
  return [
    ...block(step.note, "told"),
    ...isShortened || full ? sentences(leftOutWords(step)).map(style.yellow) : [],
    ...step.failure || full ? sentences(attemptFacts(step).join("  ")) : [],
    ...block(response?.body),
    ...full ? block(reply?.reasoning, "reasoning") : [],
    ...showsText ? block(reply?.text.trim(), step.failure ? "partial reply" : "said") : [],
    ...depth === "alone"
      ? reply?.calls.flatMap((call) => block(call.arguments, `calls ${call.name}`)) ?? []
      : [],
    ...failure,
  ];
}

function toolDetails(step: ToolStep, writer: Writer): string[] {
  const { block, sentences, style, full, depth, failure, showsSubject } = writer;
  const { subject, others } = callWords(step);
  const { decision, diff } = step;
  const facts = [
    ...callFacts(step),
    ...full && decision ? [`policy: ${decision.verdict}, rule ${decision.rule}`] : [],
  ];
  return [
    ...showsSubject ? block(subject, "in full") : [],
    ...others.filter(([name]) => full || !isInDiff(name, step)).flatMap(([name, value]) =>
      block(value, name)
    ),
    ...block(diff).map((line) => diffLine(line, style)),
    ...block(step.output, step.action.kind === "delegate" ? "report" : undefined),
    ...failure,
    ...sentences(facts.join("; ")).map(style.dim),
    ...depth === "alone" && step.shown !== step.output ? block(step.shown, "the model was given") : [],
  ];
}
