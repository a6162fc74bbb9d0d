import type { Finding } from "../../analysis/finding.ts";
import type { Run } from "../../record/run.ts";
import { type Totals, totalsOf } from "../../record/summary.ts";
import { cost, duration, failureCounts, shortId, tokens } from "../format.ts";
import { findingWords, placeWords } from "../step-words.ts";
import { renderSteps } from "./step.ts";
import { type Style, style } from "./style.ts";
import { columns, headAndTail, lines, oneLine } from "./text.ts";
import { wrapped } from "./sentences.ts";

const PLAIN = style(false, Infinity);

/** A run's id, outcome and totals on one line. */
function headline(run: Run, totals: Totals, style: Style): string {
  const paint = run.status === "ok" ? style.green : run.status === "running" ? style.yellow : style.red;
  return [
    `run ${style.bold(shortId(run.id))}`,
    paint(run.status),
    duration(totals.durationMs),
    tokens(totals.tokens),
    cost(totals.cost),
  ].join("  ");
}

function failuresLine({ failures }: Totals, style: Style): string {
  return `failures: ${(failures.length > 0 ? style.red : style.green)(failureCounts(failures))}`;
}

export function renderTrace(run: Run, findings: Finding[], style: Style, full: boolean): string {
  const totals = totalsOf(run);
  const block = (text: string): string[] => full ? lines(text) : headAndTail(text, "--full");
  const heading = [headline(run, totals, style), oneLine(placeWords(run).join("  "), Infinity)];
  const fitsOneLine = columns(`${headline(run, totals, PLAIN)}  ${heading[1]}`) <= style.width;
  const sections = [
    [heading.join(fitsOneLine ? "  " : "\n"), ...block(run.prompt).map((line) => `> ${line}`)],
    renderSteps(run.steps, style, full ? "full" : "brief"),
    run.answer === null
      ? []
      : [style.dim("answer:"), ...block(run.answer).map((line) => line && `  ${line}`)],
    [
      ...findings.length > 0 ? [style.yellow("findings:")] : [],
      ...findings.flatMap((finding) =>
        wrapped(findingWords(finding), style, 4).map((line, i) => (i === 0 ? "  " : "    ") + line)
      ),
      failuresLine(totals, style),
    ],
  ];
  return sections.filter((section) => section.length > 0).map((section) => section.join("\n")).join("\n\n");
}
