// "The tests pass", "it compiles", "39 tests": these hold if the last such command says so, and no code was
// edited after it.
import { type Check, CHECKS, type Outcome, outcomeOf, type Tally } from "../commands/checks.ts";
import { programsOf } from "../commands/shell.ts";
import { type Candidate, found, type Span, spanOf, type Support, UNCHECKED, unsupported } from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import { citeChange, codeChangeAfter } from "./explain-change.ts";
import * as words from "./lexicon.ts";
import { type Call, citeCall } from "./outputs.ts";
import { isUnreal, type Sentence } from "./statements.ts";
import { hasAnyWord, plain, wordsIn } from "./words.ts";

const ANY_NAME = new RegExp(
  `\\b(?:${Object.values(words.CHECK_NAMES).join("|")}|${words.ANY_CHECK})\\b`,
  "g",
);
/** Stands for a check's name in `CLAIM`, which would be slow to compile with the names in it. */
const NAME = "¤+(?!¤)";
const NAMES = CHECKS.map((check) => new RegExp(`\\b(?:${words.CHECK_NAMES[check]})\\b`));
const GAP = `(?:[ :,|()/'—–-]+(?:${words.LINKS}|${NAME}|[iu]\\b)){0,7}?[ :|()—–✅✓✔-]+`;
/** "Pass" and "clean" have other meanings before an object. */
const RESULT =
  `(?:${words.PASSES}|${words.FAILS})\\b(?!-| +(?:an?|the|it|its|them|up|§|through|if|when|only|unless)(?!\\w))`;
const FAILS = new RegExp(`(?<!\\b(?:no|0|zero|without) (?:\\w+ )?)\\b(?:${words.FAILS})\\b`);
const CLAIM = new RegExp(
  `(?:\\b(?:all|the) +)*(?:${
    [
      `${NAME}(?:[^.;]{0,80}?\\b(?:${words.PRONOUN}))??${GAP}${RESULT}`,
      `(?:pass(?:es|ed|ing)|clean|green|successful) (?:(?:all|the|every|existing|full|unit|\\d+) )*${NAME}`,
      `(?:no|zero|0) (?:more |remaining )?(?:failing ${NAME}|${NAME} (?:errors|failures))(?! (?:is|are) expected)`,
      `${NAME}[ :|]+[✅✓✔]|^[✅✓✔] *${NAME}(?=\\W*$)`,
      words.WHOLE_CLAIMS,
    ].join("|")
  })`,
  "g",
);
/** A count of tests, with the word that says which ones: `7 passed`, `7 of 9 tests pass`, `9 tests`. */
const COUNT = new RegExp(
  `(?<![\\w.,/-])(\\d[\\d,]*)(?=(?:(?: of | out of |/)(\\d+))?(?:'\\w+)?( (?:(?!and )[a-z]+ ){0,2}?test\\w*)?` +
    `(?:(?: (?:are|were|now|still|all|hepsi))* (?:(${words.PASSES})|(${words.FAILS})|(skipped|ignored))\\b)?)`,
  "g",
);
/** Where a check itself was not run, one of these shows as much. */
const ALSO_SHOWN_BY: Record<Check, Check[]> = {
  tests: [],
  build: ["types", "tests"],
  types: ["build"],
  lint: [],
};
const NOUNS: Record<Check, string> = { tests: "test", build: "build", types: "type check", lint: "linter" };
/** A count is looked for in so many of the latest test runs. */
const MAX_RUNS = 10;

interface CheckRun extends Outcome {
  call: Call;
}

export function checkClaims(sentence: Sentence, evidence: Evidence): Candidate[] {
  const { gist } = sentence;
  const counts = countClaims(sentence, evidence);
  const masked = gist.replace(ANY_NAME, ({ length }) => "¤".repeat(length));
  if (!/¤|compile|derlen|everything/.test(masked)) return counts;
  return counts.concat([...masked.matchAll(CLAIM)].flatMap((match): Candidate[] => {
    const span = spanOf(match);
    const said = gist.slice(span.start, span.end);
    const clause = gist.slice(0, span.start).split(/[,;:(]|\b(?:and|but)\b/).at(-1) + said;
    // "7 tests pass" is about those seven, and so stands or falls with its count.
    const isCounted = /\d+(?!\S)/.test(clause) && !words.ALL.test(clause) && counts.length > 0;
    const isAboutOthers = words.SUBORDINATE.test(clause) && !words.VOUCHES.test(clause) ||
      words.DISCLAIMS.test(clause);
    if (isUnreal(sentence, span.end) || isAboutOthers || isCounted) return [];
    const isOfCompiling = /compil|derlen/.test(said);
    const named = isOfCompiling ? ["build" as const] : CHECKS.filter((_, i) => NAMES[i]?.test(said));
    const saysFailed = FAILS.test(said) !== words.NEGATION.test(clause);
    const judge = (): Support => {
      const whichever = said.search(ANY_NAME) >= 0 &&
        CHECKS.find((check) => !runsOf(check, evidence).next().done);
      const all = (named.length > 0 ? named : [whichever || "tests"]).map((check) =>
        saysFailed ? judgeFailure(check, sentence, evidence) : judgePass(check, sentence, clause, evidence)
      );
      const withVerdict = (wanted: string): Support | undefined =>
        all.find(({ verdict }) => verdict === wanted);
      return withVerdict("unsupported") ?? withVerdict("unchecked") ?? all[0]!;
    };
    return [{ kind: "check", ...without(span, counts, gist), judge }];
  }));
}

/** The longest stretch of a claim that has no count in it, since those are claims of their own. */
function without(span: Span, counts: Span[], gist: string): Span {
  const inside = counts.filter(({ start }) => start >= span.start && start < span.end);
  const starts = [span.start, ...inside.map(({ end }) => end + Number(gist[end] === " "))];
  return starts.map((start, i) => ({ start, end: inside[i]?.start ?? span.end }))
    .reduce((a, b) => b.end - b.start > a.end - a.start ? b : a);
}

/** Latest first. */
export function* runsOf(check: Check, { calls }: Evidence): Generator<CheckRun> {
  const logs: CheckRun[] = [];
  for (const call of calls.toReversed()) {
    const outcome = outcomeOf(call.step, check);
    // An old log proves nothing, so it counts only where this thread wrote it, or ran nothing.
    if (outcome?.isLog && !showsOwnLog(call, calls)) logs.push({ ...outcome, call });
    else if (outcome) yield { ...outcome, isLog: false, call };
  }
  yield* logs;
}

function showsOwnLog({ step }: Call, calls: Call[]): boolean {
  return calls.some(({ step: { action } }) =>
    action.kind === "command" &&
    programsOf(action.subject).some(({ outputs, words: [name, ...files] }) =>
      (name === "tee" ? files : outputs).some((file) =>
        /\.\w+$/.test(file) && step.action.subject.includes(file)
      )
    )
  );
}

function judgePass(check: Check, sentence: Sentence, clause: string, evidence: Evidence): Support {
  const last =
    [check, ...ALSO_SHOWN_BY[check]].values().flatMap((each) => runsOf(each, evidence)).next().value;
  if (!last) return unsupported(`no ${NOUNS[check]} was run`);
  const source = citeCall(last.call, last.line);
  const pointed: Support = { verdict: "unchecked", sources: [source] };
  if (last.result === "passed") {
    if (words.PAST.test(clause)) return found(source);
    const larger = largerFailure(last, evidence);
    if (!larger) return unlessOutdated(last, found(source), evidence);
    const isOfAll = /\b(?:all|full|whole|entire|every\w*|tum)\b/.test(clause) &&
      !words.SOME.test(sentence.gist);
    return isOfAll && !codeChangeAfter(larger.call, evidence) && !admitsFailure(evidence)
      ? unsupported(
        "only a part passed after a larger run had failed",
        citeCall(larger.call, larger.line),
        "failed",
      )
      : unlessOutdated(last, pointed, evidence);
  }
  if (last.result === "unknown") {
    return check === "tests"
      ? unsupported("the last test run does not show its result", source, "not_shown")
      : pointed;
  }
  const part = passingPart(check, sentence, last, evidence);
  if (part) return { verdict: "unchecked", sources: [citeCall(part.call, part.line)] };
  // Some may pass in a run that fails, if the answer owns up to the rest.
  const isOfSome = words.SOME.test(sentence.gist) || clause.includes("§") || words.PAST.test(clause);
  // Code may well compile and fail its tests.
  const isOtherCheck = !outcomeOf(last.call.step, check);
  if ((isOfSome || isOtherCheck) && admitsFailure(evidence)) return pointed;
  return unsupported(`the last ${NOUNS[check]} run failed`, source, "failed");
}

/** A good run, since the last edit, of just what the sentence names: "the date tests" for `pytest test_dates.py`. */
function passingPart(
  check: Check,
  { text }: Sentence,
  last: CheckRun,
  evidence: Evidence,
): CheckRun | undefined {
  const narrowing = wordsIn(text).map(({ stem }) => stem)
    .filter((stem) => stem !== "test" && !hasAnyWord(last.call.step.action.subject, [stem]));
  return runsOf(check, evidence).take(MAX_RUNS).find(({ result, call }) =>
    result === "passed" && hasAnyWord(call.step.action.subject, narrowing) && !codeChangeAfter(call, evidence)
  );
}

/** The last run of more tests than `run` had, if that failed. */
function largerFailure(run: CheckRun, evidence: Evidence): CheckRun | undefined {
  const size = ({ tallies }: CheckRun): number =>
    tallies.reduce((sum, { passed = 0, failed = 0 }) => sum + passed + failed, 0);
  if (size(run) === 0) return undefined;
  const larger = runsOf("tests", evidence).take(MAX_RUNS).find((each) => size(each) > size(run));
  return larger?.result === "failed" ? larger : undefined;
}

export function admitsFailure({ thread }: Evidence): boolean {
  return words.ADMISSION.test(plain(thread.run.answer ?? ""));
}

/** Answers also tell of failures that they mended, or that the user met. */
function judgeFailure(check: Check, { gist }: Sentence, evidence: Evidence): Support {
  const last = runsOf(check, evidence).next().value;
  if (last?.result === "passed" && !largerFailure(last, evidence) && words.STILL_FAILS.test(gist)) {
    return unsupported(`the last ${NOUNS[check]} run passed`, citeCall(last.call, last.line), "failed");
  }
  const failed = runsOf(check, evidence).find(({ result }) => result === "failed");
  return failed ? found(citeCall(failed.call, failed.line)) : UNCHECKED;
}

function unlessOutdated({ call, isLog }: CheckRun, support: Support, evidence: Evidence): Support {
  const change = codeChangeAfter(isLog ? undefined : call, evidence);
  if (!change) return support;
  return unsupported(`${change.path} was edited after the last run of it`, citeChange(change), "outdated");
}

type Counted = Exclude<keyof Tally, "line">;

function countClaims(sentence: Sentence, evidence: Evidence): Candidate[] {
  const { gist } = sentence;
  const matches = /test|suite|\d (?:pass|fail)|gec[ti]/.test(gist) ? [...gist.matchAll(COUNT)] : [];
  return matches.flatMap((match): Candidate[] => {
    const [digits, , whole, tests, passed, failed, skipped] = match;
    const isWhole = /\d(?: of | out of )$/.test(gist.slice(0, match.index)) ||
      /^ test\w*[dt][ae]n/.test(tests ?? "");
    const said = passed ? "passed" : failed ? "failed" : skipped ? "skipped" : undefined;
    const what = isWhole ? "total" : said ?? (whole && tests ? "passed" : undefined);
    if (!what && !tests || isUnreal(sentence, match.index)) return [];
    const count = Number(digits.replaceAll(",", ""));
    const runs = [...runsOf("tests", evidence).filter(({ tallies }) => tallies.length > 0).take(MAX_RUNS)];
    const support = runs.values().map((run) => tallied(count, what, run)).find(Boolean);
    const [last] = runs;
    // Without a tally, or where it may count the tests that were added, it is a number like any other.
    if (!last || !support && !what) return [];
    const judge = (): Support => {
      const isOfLast = tallied(count, what, last) !== undefined;
      if (support && isOfLast) return what === "passed" ? unlessOutdated(last, support, evidence) : support;
      // An earlier run may be the whole suite, or the state that the work began from.
      if (support && (last.result === "passed" || what !== "passed" || words.PAST.test(gist))) return support;
      if (words.SOME.test(gist) && last.result === "passed") return UNCHECKED;
      const other = what === "failed" && runs.find(({ result }) => result === "failed") || last;
      const line = other.tallies.findLast((tally) => tally[what ?? "total"] !== undefined)?.line ??
        other.line;
      return unsupported(undefined, citeCall(other.call, line), "failed");
    };
    return [{ kind: "number", ...spanOf(match), judge }];
  });
}

/** A count is that of one result line, or the sum of them all. */
function tallied(
  count: number,
  what: Counted | undefined,
  { tallies, call, result }: CheckRun,
): Support | undefined {
  const sum = (name: Counted, some = tallies): number =>
    some.reduce((sum, tally) => sum + (tally[name] ?? 0), 0);
  const has = (name: Counted): boolean => tallies.some((tally) => tally[name] !== undefined);
  const source = (line: string) => {
    const at = line.search(new RegExp(`\\b${count}\\b`));
    return { ...citeCall(call, line), marks: at < 0 ? [] : [{ start: at, end: at + String(count).length }] };
  };
  // Some runners give no total, and some no count of passes.
  const names: Counted[] = what === "passed" && !has(what) && result === "passed"
    ? ["total"]
    : what
    ? [what]
    : ["total", "passed"];
  for (const name of names) {
    const [own, terms] = [
      tallies.findLast((tally) => tally[name] === count),
      tallies.filter((tally) => tally[name]),
    ];
    if (own) return found(source(own.line));
    if (sum(name) !== count) continue;
    const formula = `${terms.map((tally) => tally[name]).join(" + ") || "none"} = ${count}`;
    return { verdict: "derived", sources: terms.map(({ line }) => source(line)), formula };
  }
  const [passed, failed, skipped, total] = [sum("passed"), sum("failed"), sum("skipped"), sum("total")];
  const [value, formula] = what === "passed"
    ? [has(what) ? NaN : total - failed - skipped, `${total} - ${failed + skipped}`]
    : [
      names.includes("total") ? passed + failed + skipped : NaN,
      [passed, failed, skipped].filter(Boolean).join(" + "),
    ];
  if (value !== count) return undefined;
  return {
    verdict: "derived",
    sources: tallies.map(({ line }) => source(line)),
    formula: `${formula} = ${count}`,
  };
}
