// Scores `why` on runs of the built program, or on a folder of exports: `deno task score:why CASES [--json]`.
// docs/why.md describes the cases. Their commands run outside the sandbox, so read a file before you score it.
import { type Citation, explain } from "../src/analysis/why/why.ts";
import type { Run } from "../src/record/schema.ts";
import { scoreAnswers } from "./why/answers.ts";
import { type Case, readCases } from "./why/cases.ts";
import { play } from "./why/play.ts";

interface Result {
  id: string;
  kind: Case["kind"];
  isRight: boolean;
  /** The places that `why` named, best first. */
  named: string[];
  verdict: string;
}

const SCENES_AT_ONCE = 2;

function placeOf({ file, line, step, text }: Citation): string {
  return file && line ? `${file}:${line}` : `step ${step}: ${text}`;
}

function judge({ id, kind, answer, claim, sources: wanted, verdict }: Case, run: Run): Result {
  const [finding] = explain({ run: { ...run, answer }, earlier: [] }, claim);
  if (!finding) throw new Error(`The claim of case ${id} is not in its answer.`);
  const named = [...new Map(finding.sources.map((source) => [placeOf(source), source])).values()];
  const isAmongFirst = (count: number) => (want: Case["sources"][number]): boolean =>
    named.slice(0, count).some(({ file, line, text }) =>
      "text" in want ? text.includes(want.text) : file === want.file && line === want.line
    );
  const hasLines = kind === "unsupported"
    ? named.length === 0
    : kind === "derived"
    ? wanted.every(isAmongFirst(wanted.length))
    : wanted.some(isAmongFirst(1));
  const isRight = hasLines && (verdict === undefined || verdict === finding.verdict);
  return { id, kind, isRight, named: named.map(placeOf), verdict: finding.verdict };
}

function percent(part: number, whole: number): number {
  return Math.round(1000 * part / whole) / 10;
}

function rightShare(results: Result[]): number {
  return percent(results.filter(({ isRight }) => isRight).length, results.length);
}

const path = Deno.args.find((arg) => arg !== "--json");
if (!path) {
  console.error("Usage: deno task score:why CASES.jsonl|FOLDER [--json]");
  Deno.exit(2);
}

if (Deno.statSync(path).isDirectory) {
  const { scores, notes } = await scoreAnswers(path);
  const rows = Object.entries(scores).map(([name, { percent, hits, of }]) =>
    `${name.padEnd(15)}${String(percent).padStart(4)}%  ${hits} of ${of}`
  );
  console.log(
    Deno.args.includes("--json")
      ? JSON.stringify({ scores, notes }, null, 2)
      : [...notes, ...rows].join("\n"),
  );
  Deno.exit();
}

const cases = readCases(path);
const resultOf = new Map<Case, Result>();
// Cases that differ only in their answers share one run.
const scenes = Map.groupBy(cases, ({ files, prompt, turns }) => JSON.stringify([files, prompt, turns]))
  .values();
await Promise.all(Array.from({ length: SCENES_AT_ONCE }, async () => {
  for (const alike of scenes) {
    const run = await play(alike[0]!);
    for (const each of alike) resultOf.set(each, judge(each, run));
  }
}));

const results = cases.map((each) => resultOf.get(each)!);
const wrong = results.filter(({ isRight }) => !isRight);
const kinds = [...Map.groupBy(results, ({ kind }) => kind)].map(([kind, some]) => ({
  kind,
  right: rightShare(some),
}));
const scores = {
  ...Object.fromEntries(kinds.map(({ kind, right }) => [kind, right])),
  mean: percent(kinds.reduce((sum, { right }) => sum + right, 0), 100 * kinds.length),
  right: rightShare(results),
  false_cites: percent(wrong.filter(({ named }) => named.length > 0).length, results.length),
};

if (Deno.args.includes("--json")) {
  console.log(JSON.stringify({ cases: cases.length, scores, wrong }, null, 2));
} else {
  for (const { id, verdict, named } of wrong) console.log(`wrong  ${id}  ${verdict}  ${named[0] ?? ""}`);
  console.log(`\n${cases.length} cases, in percent`);
  for (const [name, score] of Object.entries(scores)) {
    console.log(name.padEnd(12), score.toFixed(1).padStart(5));
  }
}
