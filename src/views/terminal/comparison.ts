import type { Comparison, MemberComparison, Pair } from "../../analysis/compare.ts";
import { slice } from "../../base/text.ts";
import { RECORDING_URL } from "../../record/request.ts";
import type { Run, ToolStep } from "../../record/schema.ts";
import { totalsOf } from "../../record/summary.ts";
import { modelSteps } from "../../record/thread.ts";
import { cost, duration, failureCounts, plural, shortId, thousands } from "../format.ts";
import { callWords } from "../words.ts";
import type { Style } from "./style.ts";
import { lines, oneLine, pad, wrap } from "./text.ts";

const LABEL = 10;
const GAP = "  ";
const COLUMN = { narrowest: 16, widest: 56 };
const MAX_ROWS = 6;
/** How much of what two long texts share is shown before they differ. */
const LEAD_IN = 30;

type Row = [label: string, ...Pair<string>];

/** Two runs side by side: where each member's calls part ways, then how the runs ended. */
export function renderComparison({ runs, members }: Comparison, style: Style): string {
  const fitting = Math.floor((style.width - 1 - LABEL - 2 * GAP.length) / 2);
  const width = Math.max(COLUMN.narrowest, Math.min(COLUMN.widest, fitting));
  const row = (label: string, words: (run: Run) => string): Row => [label, ...both(runs, words)];
  const table = (rows: Row[]): string[] => rows.flatMap((each) => sideBySide(each, width, style));
  const [first, second] = both(runs, ({ id }) => shortId(id));
  return [
    [
      style.bold([pad("run", LABEL), pad(first, width), second].join(GAP)),
      ...table([row("request", ({ prompt }) => prompt), row("model", modelWords)]),
    ],
    members.flatMap((member) => [memberLine(member, style), ...table(memberRows(member))]),
    table([
      row("outcome", ({ status }) => status),
      row("failures", (run) => failureCounts(totalsOf(run).failures)),
      row("answer", ({ answer }) => answer ?? "(none)"),
      row("tokens", tokenWords),
      row("cost", (run) => cost(totalsOf(run).cost)),
      row("time", (run) => duration(totalsOf(run).durationMs)),
    ]),
  ].filter((section) => section.length > 0).map((section) => section.join("\n")).join("\n\n");
}

function both<T, U>([a, b]: Pair<T>, map: (each: T) => U): Pair<U> {
  return [map(a), map(b)];
}

function modelWords(run: Run): string {
  const names = modelSteps(run).map(({ name, request }) =>
    request?.url === RECORDING_URL ? `${name} (played back)` : name
  );
  return [...new Set(names)].join(", ") || "(none)";
}

function tokenWords(run: Run): string {
  const { input, output } = totalsOf(run).tokens;
  return `${thousands(input)} in, ${thousands(output)} out`;
}

function memberLine({ member, sameCalls, fork }: MemberComparison, style: Style): string {
  const same = sameCalls === 1 ? "the same call" : `the same ${plural(sameCalls, "call")}`;
  const verdict = fork
    ? style.yellow(sameCalls > 0 ? `${same}, then they differ` : "the first call differs")
    : sameCalls > 0
    ? same
    : "no calls";
  return style.cyan(pad(oneLine(member, COLUMN.widest), LABEL)) + GAP + verdict;
}

function memberRows({ fork, otherResult }: MemberComparison): Row[] {
  return [
    ...otherResult ? callRows(otherResult) : [],
    ...otherResult ? [["  result", ...both(otherResult, resultWords)] satisfies Row] : [],
    ...fork ? callRows(fork) : [],
  ];
}

/** The calls, and beneath them each argument in which two calls of one tool differ. */
function callRows(calls: Pair<ToolStep | undefined>): Row[] {
  const heading: Row = ["  call", ...both(calls, (call) => call ? callHeading(call) : "(no further call)")];
  const [a, b] = calls;
  if (!a || a.name !== b?.name) return [heading];
  const [ours, theirs] = both([a, b], (call) => {
    const { label, subject, others } = callWords(call);
    // A short subject is whole in the heading.
    return new Map([...subject.length > 2 * LEAD_IN ? [[label, subject] as const] : [], ...others]);
  });
  const names = [...new Set([...ours.keys(), ...theirs.keys()])].filter((name) =>
    ours.get(name) !== theirs.get(name)
  );
  return [heading, ...names.map((name): Row => [`  ${name}`, ours.get(name) ?? "", theirs.get(name) ?? ""])];
}

function callHeading(call: ToolStep): string {
  const failure = call.failure ? `\nfailed ${call.failure.code}` : "";
  return `step ${call.n}: ${call.name} ${oneLine(call.action.subject, 2 * LEAD_IN)}${failure}`;
}

function resultWords({ output, failure }: ToolStep): string {
  return output || failure?.message || "(no output)";
}

function sideBySide([label, ...texts]: Row, width: number, style: Style): string[] {
  const isSame = texts[0] === texts[1];
  const [left, right] = both(fromDifference(texts, width), (text) => cell(text, width));
  const rightRows = isSame && right.length > 1 ? [style.dim("(the same)")] : right;
  return Array.from({ length: Math.max(left.length, rightRows.length) }, (_, i) =>
    [
      style.dim(pad(i === 0 ? label.replace(/\S.*/s, (name) => oneLine(name, LABEL - 2)) : "", LABEL)),
      pad(left[i] ?? "", width),
      rightRows[i] ?? "",
    ].join(GAP).trimEnd());
}

/** Skips the shared start of two texts, where it would push their difference out of sight. */
function fromDifference([a, b]: Pair<string>, width: number): Pair<string> {
  if (a === b) return [a, b];
  let shared = 0;
  while (a[shared] === b[shared]) shared++;
  if (cell(a.slice(0, shared), width).length < MAX_ROWS - 1) return [a, b];
  const start = Math.max(shared - LEAD_IN, a.lastIndexOf("\n", shared - 1) + 1);
  return both([a, b], (text) => `…${slice(text, start)}`);
}

function cell(text: string, width: number): string[] {
  const start = slice(text, 0, 2 * width * MAX_ROWS);
  const rows = lines(start).flatMap((line) => wrap([{ text: line }], width));
  const isWhole = rows.length <= MAX_ROWS && start.length === text.length;
  return isWhole ? rows : [...rows.slice(0, MAX_ROWS - 1), "…"];
}
