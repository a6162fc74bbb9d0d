import type { MemberStep } from "../../record/member-step.ts";
import type { ModelStep } from "../../record/model-step.ts";
import type { Step } from "../../record/run.ts";
import { durationOf, failedItself } from "../../record/summary.ts";
import type { ToolStep } from "../../record/tool-step.ts";
import { duration } from "../format.ts";
import { attemptFacts, callFacts, callWords, leftOutWords, usageWords } from "../step-words.ts";
import { diffLine } from "./diff.ts";
import type { Style } from "./style.ts";
import { columns, headAndTail, inert, lines, oneLine, pad } from "./text.ts";

const WIDEST = { member: 32, name: 32, subject: 60 };
const NARROWEST_SUBJECT = 24;
/** What a row needs besides its three columns of text: gaps, the time and a failure code. */
const ROOM_FOR_THE_REST = 40;

interface Layout {
  style: Style;
  full: boolean;
  widths: Record<"n" | keyof typeof WIDEST, number>;
}

function cells(step: Step): Record<keyof typeof WIDEST, string> {
  const { member } = step;
  if (step.kind === "member") return { member, name: "", subject: "" };
  if (step.kind === "model") return { member, name: "model", subject: step.name };
  return { member, name: step.name, subject: callWords(step).subject };
}

/** A row for each step, with what it sent and got beneath. Unless `full`, long texts are cut to head and tail. */
export function renderSteps(steps: Step[], style: Style, full: boolean): string[] {
  const all = steps.map(cells);
  const widest = (key: keyof typeof WIDEST, limit = WIDEST[key]): number =>
    all.reduce((most, row) => Math.max(most, columns(oneLine(row[key], limit))), 0);
  const [member, name] = [widest("member"), widest("name")];
  const left = Math.max(NARROWEST_SUBJECT, style.width - member - name - ROOM_FOR_THE_REST);
  const n = Math.max(2, String(steps.at(-1)?.n).length);
  const layout = {
    style,
    full,
    widths: { n, member, name, subject: widest("subject", Math.min(left, WIDEST.subject)) },
  };
  const indent = " ".repeat(n + 4);
  return steps.flatMap((
    step,
  ) => [row(step, layout), ...details(step, layout).map((line) => line && indent + line)]);
}

function row(step: Step, { style, widths }: Layout): string {
  const text = cells(step);
  const cell = (key: keyof typeof WIDEST): string => pad(oneLine(text[key], widths[key]), widths[key]);
  const ms = durationOf(step);
  const outcome = step.failure
    ? style.red(`failed ${step.failure.code}`)
    : ms === null
    ? style.yellow("running")
    : style.dim(step.kind === "model" ? usageWords(step) : "");
  return [
    style.dim(String(step.n).padStart(widths.n)),
    cell("member"),
    step.kind === "tool" ? style.bold(cell("name")) : cell("name"),
    cell("subject"),
    style.dim((ms === null ? "" : duration(ms)).padStart(5)),
    outcome,
  ].join("  ").trimEnd();
}

type Block = (text: string | null | undefined, label?: string) => string[];

function details(step: Step, layout: Layout): string[] {
  const { style, full } = layout;
  const block: Block = (text, label) => {
    const body = full ? lines(text ?? "") : headAndTail(text ?? "", `--step ${step.n}`);
    if (!label || body.length === 0) return body;
    const heading = style.dim(`${oneLine(label, WIDEST.subject)}:`);
    return body.length === 1 ? [`${heading} ${body[0]}`] : [heading, ...body.map((line) => `  ${line}`)];
  };
  const failure = failedItself(step) ? block(step.failure?.message).map(style.red) : [];
  switch (step.kind) {
    case "member":
      return [...full ? memberDetails(step, block) : [], ...failure];
    case "model":
      return modelDetails(step, block, failure, layout);
    case "tool":
      return toolDetails(step, block, failure, layout);
  }
}

function memberDetails(step: MemberStep, block: Block): string[] {
  return [
    ...block(step.model, "model"),
    ...block(step.instructions, "instructions"),
    ...block(step.task, "task"),
  ];
}

function modelDetails(step: ModelStep, block: Block, failure: string[], { style, full }: Layout): string[] {
  const { reply, response } = step;
  // A reply without calls is the answer, which stands at the end of the trace or under its `delegate` call.
  const showsText = full || step.failure || reply?.calls.length;
  return [
    ...block(step.note, "told"),
    ...lines(leftOutWords(step) ?? "").map(style.yellow),
    ...step.failure || full ? [inert(attemptFacts(step).join("  "))] : [],
    ...block(response?.body),
    ...full ? block(reply?.reasoning, "reasoning") : [],
    ...showsText ? block(reply?.text.trim(), step.failure ? "partial reply" : "said") : [],
    ...failure,
  ];
}

function toolDetails(
  step: ToolStep,
  block: Block,
  failure: string[],
  { style, full, widths }: Layout,
): string[] {
  const { subject, others } = callWords(step);
  const { decision, diff } = step;
  const facts = [
    ...callFacts(step),
    ...full && decision ? [`policy: ${decision.verdict}, rule ${decision.rule}`] : [],
  ];
  return [
    ...oneLine(subject, widths.subject) === inert(subject) ? [] : block(subject, "in full"),
    // An edit's diff says the same as its long arguments.
    ...others.filter(([, value]) => full || !diff || !value.includes("\n")).flatMap(([name, value]) =>
      block(value, name)
    ),
    ...block(diff).map((line) => diffLine(line, style)),
    ...block(step.output),
    ...failure,
    ...facts.length > 0 ? [style.dim(inert(facts.join("; ")))] : [],
  ];
}
