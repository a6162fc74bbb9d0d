import type { Finding } from "../../analysis/findings.ts";
import { BODY_TAIL } from "../../record/request.ts";
import type { ModelStep, Run } from "../../record/schema.ts";
import { type Totals, totalsOf } from "../../record/summary.ts";
import { cost, duration, failureCounts, plural, shortId, tokens } from "../format.ts";
import { messageWords, partText } from "../message-words.ts";
import { findingWords, leftOutWords, placeWords } from "../words.ts";
import { renderSteps } from "./steps.ts";
import { type Style, style } from "./style.ts";
import { columns, headAndTail, inert, lines, oneLine, wrapped } from "./text.ts";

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

interface Head {
  tools?: { name?: string; function?: { name?: string } }[];
  system?: unknown;
  instructions?: unknown;
}

/** What the model saw in one request, message by message. `place` says which request of the run it is. */
export function renderRequest(step: ModelStep, messages: unknown[], place: string, style: Style): string {
  const { tools = [], system, instructions, ...fields }: Head = JSON.parse(step.request.head + BODY_TAIL);
  const section = (title: string, bytes: number, text: string): string =>
    [
      `${style.bold(inert(title))}  ${style.dim(plural(bytes, "byte"))}`,
      ...lines(text).map((line) => line && `    ${line}`),
    ]
      .join("\n");
  const settings = Object.entries(fields).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  const preamble = system ?? instructions;
  const heading = [
    inert(`${place}  step ${step.n}  ${step.member}  ${step.name}  ${plural(step.request.bytes, "byte")}`),
    style.dim(inert(`POST ${step.request.url}  ${JSON.stringify(Object.fromEntries(settings))}`)),
    ...lines(leftOutWords(step) ?? "").map(style.yellow),
  ];
  return [
    heading.join("\n"),
    section("tools", messageWords(tools).bytes, tools.map((tool) => (tool.function ?? tool).name).join(", ")),
    ...preamble ? [section("system", messageWords(preamble).bytes, partText(preamble))] : [],
    ...messages.map(messageWords).map(({ role, bytes, text }, i) => section(`${i + 1} ${role}`, bytes, text)),
  ].join("\n\n");
}
