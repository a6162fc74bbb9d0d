import { shortenings } from "../../analysis/shortenings.ts";
import type { Step } from "../../record/run.ts";
import { durationOf } from "../../record/summary.ts";
import { duration } from "../format.ts";
import { stepWords, usageWords } from "../step-words.ts";
import { type Depth, stepDetails } from "./step-details.ts";
import type { Style } from "./style.ts";
import { columns, inert, oneLine, pad } from "./text.ts";

const WIDEST = { member: 32, name: 32, subject: 60, time: 8, outcome: 60 };
const NARROWEST_SUBJECT = 16;
const GAP = "  ";

type Column = keyof typeof WIDEST;
type Cells = Record<Column, string>;

function cells(step: Step): Cells {
  const { member, failure } = step;
  const ms = durationOf(step);
  const time = ms === null ? "" : duration(ms);
  const usage = step.kind === "model" ? usageWords(step) : "";
  const outcome = failure ? `failed ${failure.code}` : ms === null ? "running" : usage;
  return { member, ...stepWords(step), time, outcome };
}

/** A row for each step, with what it sent and got beneath. */
export function renderSteps(steps: Step[], style: Style, depth: Depth): string[] {
  const rows = steps.map((step) => ({ step, text: cells(step) }));
  const widest = (column: Column, limit = WIDEST[column]): number =>
    rows.reduce((most, { text }) => Math.max(most, columns(oneLine(text[column], limit))), 0);
  const n = Math.max(2, String(steps.at(-1)?.n).length);
  const [member, name, time] = [widest("member"), widest("name"), widest("time")];
  const left = style.width - n - member - name - time - widest("outcome") - 5 * GAP.length;
  const subject = widest("subject", Math.min(Math.max(NARROWEST_SUBJECT, left), WIDEST.subject));
  const indent = n + 2 * GAP.length;
  const shortened = new Set<Step>(shortenings({ steps }));

  return rows.flatMap(({ step, text }) => {
    const cell = (column: Column, width: number): string => pad(oneLine(text[column], width), width);
    const paint = step.failure ? style.red : step.endedAt === null ? style.yellow : style.dim;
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
