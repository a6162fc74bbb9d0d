import type { Finding } from "../../analysis/findings.ts";
import { contextAt } from "../../record/context.ts";
import { BODY_TAIL } from "../../record/request.ts";
import type { ModelStep, Run, SentRequest } from "../../record/schema.ts";
import { type Totals, totalsOf } from "../../record/summary.ts";
import { missingRun, type Thread, toolsOf } from "../../record/thread.ts";
import { cost, duration, failureCounts, plural, shortId, tokens } from "../format.ts";
import { bytesOf, findingWords, leftOutWords, logLacksWords, messageWords, placeWords } from "../words.ts";
import { renderChanges } from "./changes.ts";
import { renderSteps } from "./steps.ts";
import { type Style, style } from "./style.ts";
import { columns, headAndTail, inert, lines, oneLine, wrapped } from "./text.ts";

const PLAIN = style(false, Infinity);
const MAX_CHANGES_SHOWN = 20;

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
    renderChanges(run, full ? Infinity : MAX_CHANGES_SHOWN, `ivralo changes ${shortId(run.id)}`, style),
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

/** What the model saw in one request, message by message. `place` says which request of the run it is. */
export function renderRequest(thread: Thread, step: ModelStep, place: string, style: Style): string {
  const { request } = step;
  const asker = thread.run.steps[(step.parent ?? 1) - 1];
  const tools = asker?.kind === "member" ? toolsOf(asker) : [];
  const missing = step.parent === 1 && missingRun(thread);
  const section = (title: string, bytes: number, text: string): string =>
    [
      `${style.bold(title)}  ${style.dim(plural(bytes, "byte"))}`,
      ...lines(text).map((line) => line && `    ${line}`),
    ].join("\n");
  const heading = [
    inert(
      `${place}  step ${step.n}  ${step.member}  ${step.name}${
        request ? `  ${plural(request.bytes, "byte")}` : ""
      }`,
    ),
    style.dim(
      request
        ? inert(`POST ${request.url}  ${requestSettings(request)}`)
        : inert(logLacksWords(thread.run) ?? "The request's bytes were not recorded."),
    ),
    ...lines(leftOutWords(step) ?? "").map(style.yellow),
    ...missing ? [style.yellow(`Run ${shortId(missing)} is not here, so its messages are not shown.`)] : [],
  ];
  return [
    heading.join("\n"),
    section(
      "tools",
      new TextEncoder().encode(JSON.stringify(tools)).length,
      tools.map(({ name }) => name).join(", "),
    ),
    ...contextAt(thread, step).flatMap((message) => messageWords(message, step.name))
      .map((words, i) => section(`${i + 1} ${words.role}`, bytesOf(words), words.text)),
  ].join("\n\n");
}

const MAX_SETTING_LENGTH = 200;

/** The short fields of a body. The long ones are its tools and instructions. */
function requestSettings({ head }: SentRequest): string {
  const isShort = (json: string): boolean => json !== "[]" && json.length <= MAX_SETTING_LENGTH;
  const fields = Object.entries(JSON.parse(head + BODY_TAIL)).filter(([, value]) =>
    isShort(JSON.stringify(value))
  );
  return JSON.stringify(Object.fromEntries(fields));
}
