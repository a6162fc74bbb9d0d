// The verdict on a sentence, by the words that it shares with what the model saw.
import { type Citation, overlaps, type Span, spanOf, type Support } from "./claim.ts";
import type { Corpus } from "./corpus.ts";
import type { Evidence } from "./evidence.ts";
import { figuresIn } from "./numbers.ts";
import { claimsSuccess, showsFailure } from "./outcomes.ts";
import { cite, type Line } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import { hasAnyWord, isNumeric, LETTERS, matchingWords, plain, wordsIn } from "./words.ts";

/** The share of a sentence's words that its sources must have between them. */
const MIN_COVERAGE = 0.45;
/** The share that the best of them must have alone. */
const MIN_ON_ONE_LINE = 0.2;
/** A further line is cited only for adding this share. */
const MIN_GAIN = 0.08;
const NEGATED = /(?:\b(?:not|never|cannot|no longer)|n['’]t)\b(?! only)(?=((?: \w+){1,2}))/g;
const NOT_IN_CODE = /![\w(=]/;
const MAX_SOURCES = 3;

export function explainWords(sentence: string, terms: Terms, evidence: Evidence): Support {
  const isSuccess = claimsSuccess(sentence);
  const pointer = new Pointer(evidence.shown, terms);
  const citeWords = (line: Line): Citation => cite(line, matchingWords(line.text, [...terms.keys()]));
  const setting = findSwitch(sentence, terms, evidence.shown);
  const sources = setting ? [setting.line] : covering(pointer, (line) => !isSuccess || !showsFailure(line));
  const [best] = sources;
  if (best && (setting ? !setting.agrees : isDenial(sentence, best.text) || swapsAWord(sentence, sources))) {
    return { verdict: "unsupported", sources: [], nearest: { ...citeWords(best), shortfall: "differs" } };
  }
  if (best) return { verdict: "found", sources: sources.map(citeWords) };

  // "Make all tests pass" is no reason to believe that they do.
  const given = isSuccess ? [] : covering(new Pointer(evidence.given, terms));
  if (given.length > 0 && !swapsAWord(sentence, given)) {
    return { verdict: "from_prompt", sources: given.map(citeWords) };
  }

  for (const [shortfall, corpus] of evidence.excluded) {
    const [line] = covering(new Pointer(corpus, terms));
    if (line) return { verdict: "unsupported", sources: [], nearest: { ...citeWords(line), shortfall } };
  }
  const line = evidence.shown.lines[pointer.best[0] ?? -1];
  const shortfall = line && isSuccess && showsFailure(line) ? "failed" : "differs";
  return { verdict: "unsupported", sources: [], nearest: line && { ...citeWords(line), shortfall } };
}

/** Whether one text has a "not" before a word that the other has with none. */
function isDenial(a: string, b: string): boolean {
  const denies = (text: string, other: string): boolean =>
    negatedStems(other).length === 0 && !NOT_IN_CODE.test(other) && hasAnyWord(other, negatedStems(text));
  return denies(a, b) || denies(b, a);
}

function negatedStems(text: string): string[] {
  return [...plain(text).matchAll(NEGATED)].flatMap(([, after = ""]) => wordsIn(after)[0]?.stem ?? []);
}

/** The few lines that have enough of the words between them, best first; or none. */
function covering(pointer: Pointer, mayCite: (line: Line) => boolean = () => true): Line[] {
  const { lines } = pointer.corpus;
  const candidates = pointer.best.filter((index) => lines[index] && mayCite(lines[index]));
  const chosen = candidates.slice(0, 1);
  if (pointer.onLine(chosen[0] ?? -1) < MIN_ON_ONE_LINE) return [];
  let coverage = pointer.scoreOfAll(chosen);
  while (chosen.length < MAX_SOURCES) {
    const totals = candidates.map((index) => pointer.scoreOfAll([...chosen, index]));
    const best = Math.max(...totals);
    if (best - coverage < MIN_GAIN) break;
    chosen.push(candidates[totals.indexOf(best)] ?? -1);
    coverage = best;
  }
  if (coverage < MIN_COVERAGE) return [];
  // One word in common adds to the coverage, but would tell the reader nothing.
  return chosen.filter((index, i) => i === 0 || pointer.stemsOn(index).length > 1).flatMap((index) =>
    lines[index] ?? []
  );
}

// "The database is MySQL" has most of the words of "The database is PostgreSQL", but not the one that matters.
/** A sentence with no more terms than this stands or falls with each name in it. A longer one says more. */
const SHORT_SENTENCE = 5;
const TERM = new RegExp(
  `[\\w-]{2,}(?:\\.[a-z][\\w-]*)+|[a-z]+(?:-[a-z]+)+-\\d+|[${LETTERS}][${LETTERS}\\w]*`,
  "g",
);
const COMPOUND = /[a-z][A-Z]|[_.-]/;
/** These only join a thing to its value. */
const JOINING = /^(?:set|called|named|uses?)$/;
const BEFORE_A_VALUE = /(?:\b(?:is|are|was|were|to|in|on|as|at|by|with|every|called|named|uses?)|:) \W*$/;

/** A word, or a whole name such as `MySQL`, `test_login` or `add.js`. */
interface Term extends Span {
  text: string;
  stems: string[];
}

/** Whether a sentence names something that its sources, best first, do not, or has another value than they. */
function swapsAWord(sentence: string, sources: Line[]): boolean {
  const terms = termsIn(sentence);
  if (sources[0] && takesPlaceOfAnother(sentence, terms, sources[0].text)) return true;
  const names = terms.filter((term) => isName(sentence, term));
  const length = terms.length + figuresIn(sentence).length;
  if (length > SHORT_SENTENCE || names.length === 0) return false;
  const seen = [...new Set(sources.map(({ output }) => output))]
    .flatMap(({ subject, lines }) => [subject, ...lines.map(({ text }) => text)])
    .concat(sources.map(({ file = "" }) => file)).join("\n");
  return names.some((name) => !isIn(seen, name));
}

function termsIn(text: string): Term[] {
  const words = wordsIn(text).filter(({ stem }) => !isNumeric(stem));
  return [...text.matchAll(TERM)].map((match) => {
    const span = spanOf(match);
    return {
      ...span,
      text: match[0],
      stems: words.filter((word) => overlaps(word, span)).map(({ stem }) => stem),
    };
  }).filter(({ text, stems }) => stems.length > 0 && !JOINING.test(text));
}

function isIn(text: string, term: Term): boolean {
  const joined = (some: string): string => plain(some).replace(/[ _-]/g, "");
  return COMPOUND.test(term.text) ? joined(text).includes(joined(term.text)) : hasAnyWord(text, term.stems);
}

/** It has a capital that no sentence calls for, or is code, or fills a cell of a table. */
function isName(sentence: string, { text, start, end }: Term): boolean {
  const [before, after] = [sentence.slice(0, start), sentence.slice(end)];
  const isFirst = /(?:^|[.:|])\W*$/.test(before);
  return COMPOUND.test(text) || /[A-Z]/.test(isFirst ? text.slice(1) : text) ||
    before.endsWith("`") || after.startsWith("`") || /\| *$/.test(before) && /^ *\|/.test(after);
}

/** The line has all the terms but the subject, the value or a name, and has one of its own in that place. */
function takesPlaceOfAnother(sentence: string, terms: Term[], line: string): boolean {
  const [odd, ...others] = terms.filter((term) => !isIn(line, term));
  if (!odd || others.length > 0) return false;
  const theirs = termsIn(line);
  const at = terms.indexOf(odd);
  const isSame = (a?: Term, b?: Term): boolean => Boolean(a && b && isIn(a.text, b));
  const isRival = (term?: Term): boolean => term !== undefined && !isIn(sentence, term);
  if (at === 0) {
    const isSubject = /^[-* `]*[A-Z]/.test(line) && (odd.start === 0 || isName(sentence, odd));
    return isSubject && isRival(theirs[0]) && isSame(theirs[1], terms[1]);
  }
  const isValue = at === terms.length - 1 && BEFORE_A_VALUE.test(sentence.slice(0, odd.start));
  return (isValue || isName(sentence, odd)) &&
    theirs.some((term, i) =>
      isRival(term) && isSame(theirs[i - 1], terms[at - 1]) &&
      (i === theirs.length - 1 || isName(sentence, odd) && isName(line, term))
    );
}

// "Debug is enabled" and `debug: false` share no word for the one thing that they disagree on.
const SAID =
  /(?:\b(?:is|are|was|were)|n['’]t)( not)?(?: set to| turned| switched)? \W?(enabled|disabled|true|false|on(?! \w)|off)\b/;
const SET =
  /^\W*(?:\w+ )*([\w.-]+)["']? *[:=] *["']?(true|false|on|off|yes|no|enabled|disabled)["']?[,;]?\s*(?:#|\/\/|$)/;
const OFF = /^(?:false|off|no|disabled)$/;
/** `disable_cache: true` turns the cache off. */
const REVERSING = /disabl|^no[_-]|skip/;
/** The share of the sentence's other words that the setting must have, on it or around it. */
const MIN_SCORE = 0.45;

interface Switch {
  line: Line;
  agrees: boolean;
}

/** The setting that a sentence says is on or off, if it says so of one that was seen. */
function findSwitch(sentence: string, terms: Terms, corpus: Corpus): Switch | undefined {
  const text = plain(sentence);
  const [phrase = "", not, state = ""] = SAID.exec(text) ?? [];
  if (!phrase) return undefined;
  const ofState = wordsIn(phrase).map(({ stem }) => stem);
  const pointer = new Pointer(corpus, new Map([...terms].filter(([stem]) => !ofState.includes(stem))));
  for (const index of pointer.best) {
    const line = corpus.lines[index];
    const [, key = "", value] = SET.exec(plain(line?.text ?? "")) ?? [];
    if (!line || !value || pointer.score(index) < MIN_SCORE) continue;
    const saysOff = OFF.test(state) !== (not !== undefined || phrase.startsWith("n"));
    const isOff = OFF.test(value) !== (REVERSING.test(key) && !text.includes(key));
    return { line, agrees: saysOff === isOff };
  }
}
