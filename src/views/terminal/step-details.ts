// The lines beneath a step's row.
import type { MemberStep } from "../../record/member-step.ts";
import type { ModelStep } from "../../record/model-step.ts";
import type { Step } from "../../record/run.ts";
import { failedItself } from "../../record/summary.ts";
import type { ToolStep } from "../../record/tool-step.ts";
import { attemptFacts, callFacts, callWords, isInDiff, leftOutWords } from "../step-words.ts";
import { diffLine } from "./diff.ts";
import type { Style } from "./style.ts";
import { headAndTail, lines, oneLine } from "./text.ts";
import { wrapped } from "./sentences.ts";

const WIDEST_LABEL = 60;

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

export function stepDetails(step: Step, layout: Layout): string[] {
  const { style, depth, indent } = layout;
  const full = depth !== "brief";
  const block: Writer["block"] = (text, label) => {
    const body = full ? lines(text ?? "") : headAndTail(text ?? "", `--step ${step.n}`);
    if (!label || body.length === 0) return body;
    const heading = style.dim(`${oneLine(label, WIDEST_LABEL)}:`);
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
  const showsText = full || step.failure || reply?.calls.length;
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
    ...block(step.output, step.name === "delegate" ? "report" : undefined),
    ...failure,
    ...sentences(facts.join("; ")).map(style.dim),
    ...depth === "alone" && step.shown !== step.output ? block(step.shown, "the model was given") : [],
  ];
}
