// A number: it holds if a line that the claim's words point to has it, or it follows from such lines.
import { derive } from "./arithmetic.ts";
import { type Candidate, type Citation, found, type Nearest, type Span, type Support } from "./claim.ts";
import { UNCHECKED, unsupported } from "./claim.ts";
import { Corpus } from "./corpus.ts";
import { type Evidence, indexOfWhole } from "./evidence.ts";
import { explainLine, isLineReference } from "./explain-line.ts";
import { lineMatching } from "./explain-name.ts";
import {
  ABOUT_A_YEAR,
  COUNTED,
  NEW_VALUE,
  PARTS_OF_A_FILE,
  PAST,
  PRESENT,
  TELLS_OF_EDIT,
} from "./lexicon.ts";
import { isOrdinal, isWrongPercent, mayBeMadeUp } from "./made-up.ts";
import { findMatches, isDistinctive, type Match } from "./matching.ts";
import { isAmount, isQuantity, isYear, type Quantity } from "./numbers.ts";
import { cite, figuresOn, isCode, isExitStatus, isRow, type Line } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import type { Claimed } from "./spellings.ts";
import { isProposed, type Sentence, termsAround, termsOf } from "./statements.ts";
import { hasAnyWord, isNumeric, matchingWords, plain, wordsIn } from "./words.ts";

const MAX_SOURCES = 3;
/** A further source is given only if its score is at least this share of the best. */
const RUNNER_UP = 0.8;
/** A line with such a score is what the claim is about: arithmetic is not tried. */
const CONVINCING = 0.6;
/** So many of the latest outputs with the very number are read for it. */
const MAX_PASSAGES = 2;
/** A small number with none of its neighbours needs such a score, unless hardly any other line has it. */
const BEYOND_CHANCE = 0.75;

const isSource = ({ objection }: Match): boolean => !objection;

export function figureClaim(figure: Claimed, sentence: Sentence, evidence: Evidence): Candidate {
  const { start, end } = figure;
  const isLine = isLineReference(sentence, figure);
  const isHarmless = (): boolean =>
    figure.kind === "code" || isOrdinal(figure, sentence, evidence) ||
    (isLine ? isProposed(sentence, start) : isBeyondDoubt(figure, sentence, evidence));
  const judge = (isAsked: boolean): Support => {
    const around = termsAround(sentence, figure);
    // A bare "42" is about whatever was asked.
    const terms = around.size > 0 ? around : termsOf(evidence.thread.run.prompt.slice(0, 300));
    return isLine && explainLine(figure, sentence, terms, isAsked, evidence) ||
      explainFigure(figure, sentence, terms, isAsked, evidence);
  };
  return { kind: "number", start, end, isHarmless, judge };
}

function isNewValue({ start }: Span, { gist, text }: Sentence): boolean {
  return NEW_VALUE.test(text.slice(0, start)) && TELLS_OF_EDIT.test(gist);
}

/** Tells from the very digits, without weighing any line, that a number is in no doubt. */
function isBeyondDoubt(figure: Claimed, sentence: Sentence, evidence: Evidence): boolean {
  if (isNewValue(figure, sentence)) return false;
  const stems = stemsOf(sentence);
  const isOfNow = PRESENT.test(sentence.gist) && !PAST.test(sentence.gist);
  // A table's number may be from the wrong cell, and an old one may have been overtaken.
  const isSuspect = (line: Line): boolean => isRow(line) || isOfNow && line.output.isOutdated === true;
  const isAbout = (line: Line): boolean => isDistinctive(figure) || hasAnyWord(line.text, stems);
  if (linesWith(figure, evidence).some((line) => !isSuspect(line) && isAbout(line))) return true;
  return !mayBeMadeUp(figure, sentence, evidence) && !isWrongPercent(figure, sentence) &&
    !linesWith(figure, evidence).some(isSuspect) &&
    !rivalOf(figure, sentence, evidence);
}

/** The lines with the very number, in the latest few outputs that have it. */
function* linesWith(figure: Claimed, evidence: Evidence): Generator<Line> {
  const isGrouped = isQuantity(figure) && /^[\d,.]{5,}$/.test(figure.text);
  for (const text of new Set([isGrouped ? String(figure.value) : figure.text, figure.text])) {
    for (const passage of evidence.holding(text, "shown").take(MAX_PASSAGES)) {
      yield* evidence.read(passage).lines.filter((line) => indexOfWhole(line.text, text) >= 0);
    }
  }
}

function explainFigure(
  claimed: Claimed,
  sentence: Sentence,
  terms: Terms,
  isAsked: boolean,
  evidence: Evidence,
): Support {
  const { text } = sentence;
  const search = (corpus: Corpus): Match[] =>
    corpus.lines.length === 0 ? [] : findMatches(claimed, text, new Pointer(corpus, terms));
  const isSure = (match: Match, _?: number, all?: Match[]): boolean =>
    isSource(match) && (isAsked || isNoChance(claimed, sentence, match, all?.length));
  const edit = explainAsEdit(claimed, sentence, terms, isSure, evidence);
  if (edit) return edit;

  const old = search(oldLines(claimed, evidence)).filter(isSure);
  if (old[0] && old[0].score >= CONVINCING) return found(...citeBest(old));
  const pointer = new Pointer(evidence.corpus("shown"), terms);
  const matches = findMatches(claimed, text, pointer);
  const sources = [...matches.filter(isSure), ...old];
  const derived = explainAsDerived(claimed, text, pointer, matches.find(isSource));
  if (derived && (isAsked || isDistinctive(claimed) || derived.score >= CONVINCING)) return derived.support;
  if (sources.length > 0) return found(...citeBest(sources));

  const given = search(evidence.given).filter(isSure)
    // Every run is told the date, which must not bear out any total that equals the year.
    .filter(({ figure }) =>
      figure.kind !== "date" || claimed.kind === "date" || ABOUT_A_YEAR.test(plain(text))
    );
  if (given.length > 0) return { verdict: "from_prompt", sources: citeBest(given) };
  // "3 files changed:" may count the list that follows it.
  if (isQuantity(claimed) && claimed.value > 0 && sentence.listed().includes(claimed.value)) {
    return {
      verdict: "derived",
      sources: [],
      formula: `count of the items that the answer lists = ${claimed.value}`,
    };
  }
  if (isWrongPercent(claimed, sentence)) {
    return unsupported("it does not follow from the two numbers before it");
  }
  const [role, other] = (["own_words", "report", "not_shown"] as const).values()
    .map((role) => [role, search(evidence.corpus(role)).find(isSource)] as const).find(([, match]) =>
      match
    ) ?? [];
  const rival = !isAsked && !(other && isSure(other)) && rivalOf(claimed, sentence, evidence);
  if (rival) return unsupported(undefined, rival);
  if (!isAsked && (isProposed(sentence, claimed.start) || derived || matches.some(isSource))) {
    return UNCHECKED;
  }
  if (other) {
    // A value in code is no reading, and another agent's log may not keep the steps beneath a report.
    const isFair = role === "own_words"
      ? claimed.hedged || !isDistinctive(claimed) || isCode(other.line)
      : role === "report" && !hasMembers(evidence);
    return isFair && !isAsked ? UNCHECKED : unsupported(undefined, cite(other.line, [other.figure]), role);
  }
  const nearest = nearestShown(claimed, matches, pointer);
  const isMisplaced = claimed.text.length > 1 &&
    matches.some(({ meant, objection }) => meant || objection === "outdated");
  return isAsked || isMisplaced || mayBeMadeUp(claimed, sentence, evidence)
    ? { ...unsupported(), nearest }
    : UNCHECKED;
}

/** A small number is on many a line by chance, so its line must be plainly about the same thing. */
function isNoChance(
  claimed: Claimed,
  sentence: Sentence,
  { line, score }: Match,
  matches = Infinity,
): boolean {
  if (isDistinctive(claimed)) return true;
  if (isProposed(sentence, claimed.start)) return false;
  const stems = stemsOf(sentence);
  const isBeside = withNeighbours(claimed, sentence.text, RegExp.escape(claimed.text)).some((form) =>
    form.test(line.text)
  );
  if (isBeside) {
    return matchingWords(line.text, stems).length >= Math.min(2, stems.length - 2) || score >= CONVINCING;
  }
  return score >= BEYOND_CHANCE || matches <= 2 && score >= CONVINCING / 2;
}

function stemsOf({ text }: Sentence): string[] {
  return [...termsOf(text).keys()].filter((stem) => !isNumeric(stem));
}

function hasMembers({ runs }: Evidence): boolean {
  return runs.some(({ steps }) => steps.some(({ kind, parent }) => kind === "member" && parent !== null));
}

/** A diff bears out what is said of the edit: "I raised the limit from 3 to 5". */
function explainAsEdit(
  claimed: Claimed,
  sentence: Sentence,
  terms: Terms,
  isSure: (match: Match) => boolean,
  evidence: Evidence,
): Support | undefined {
  if (!TELLS_OF_EDIT.test(`${sentence.lead} ${sentence.gist}`)) return undefined;
  const pointer = new Pointer(evidence.corpus("own_words"), terms);
  const isNew = isNewValue(claimed, sentence);
  const matches = findMatches(claimed, sentence.text, pointer).filter((match) =>
    isSure(match) && (match.line.sign === "+" || match.line.sign === "-" && !isNew) &&
    (isNew || isCode(match.line))
  );
  if (matches.length > 0) return found(...citeBest(matches));
  const index = pointer.best.find((index) => pointer.corpus.lines[index]?.sign === "+") ?? -1;
  const line = pointer.corpus.lines[index];
  const isOtherValue = isNew && line && figuresOn(line).length > 0 &&
    pointer.onLine(index) >= CONVINCING / 2 &&
    findMatches(claimed, sentence.text, pointer).some((match) => match.line.sign === "-" && isSource(match));
  return isOtherValue ? unsupported("the edit set another value", cite(line, figuresOn(line))) : undefined;
}

/** The lines with the very number in output that is out of reach, each under its output's first line. */
function oldLines(claimed: Claimed, evidence: Evidence): Corpus {
  const { outputs } = evidence.corpus("shown");
  const lines = linesWith(claimed, evidence).filter(({ output }) => !outputs.includes(output));
  return new Corpus(() =>
    [...Map.groupBy(lines, ({ output }) => output)].reverse()
      .map(([output, some]) => ({ ...output, lines: [...new Set([output.lines[0]!, ...some])] }))
  );
}

/** Patterns for a number with the word that follows it in the claim, and with the word that precedes it. */
function withNeighbours(claimed: Claimed, sentence: string, number: string): RegExp[] {
  const words = wordsIn(sentence).filter(({ stem, start }) =>
    !isNumeric(stem) && sentence[start - 1] !== "."
  );
  const isNext = (from: number, to: number): boolean =>
    from <= to && /^(?: (?:to|of|is|by|from|at))?[ *`:=(~-]{0,4}$/.test(sentence.slice(from, to));
  const spelled = (word?: Span): string =>
    word ? RegExp.escape(sentence.slice(word.start, word.end).replace(/(?<=.{4})s$/, "")) : "";
  const after = spelled(words.find(({ start }) => isNext(claimed.end, start)));
  const before = spelled(words.find(({ end }) => isNext(end, claimed.start)));
  return [
    after && `(?<![\\w.])${number}[ *-]{0,3}${after}s?\\b`,
    before && `\\b${before}s?(?: [a-z]{2,4})?[ *"':=(~]{1,4}${number}(?!\\.?\\d)`,
  ]
    .flatMap((form) => form ? new RegExp(form, "i") : []);
}

/** For "9 providers": a line with `7 providers`, where none has the claim's own number with that word. */
function rivalOf(claimed: Claimed, sentence: Sentence, evidence: Evidence): Citation | undefined {
  const { text } = sentence;
  const stems = stemsOf(sentence);
  const isGuess = claimed.hedged || isProposed(sentence, claimed.start);
  const isOnTopic = (line: Line): boolean =>
    matchingWords(line.text, stems).length >=
      Math.min(stems.length, 2) + Number(isGuess) -
        Number(line.output.run === evidence.thread.run.id && stems.length < 6);
  const own = withNeighbours(claimed, text, RegExp.escape(claimed.text));
  if (own.some((form) => lineMatching(form, evidence))) return undefined;
  const other = claimed.text.includes("%") ? "\\d[\\d.,]*%" : "\\d[\\d.,]*(?![\\d%])";
  return withNeighbours(claimed, text, other).values().map((form) => lineMatching(form, evidence, isOnTopic))
    .find(Boolean);
}

function citeBest(matches: Match[]): Citation[] {
  const good = matches.filter(({ score }) => score >= (matches[0]?.score ?? 0) * RUNNER_UP);
  const place = ({ line }: Match): string => `${line.file}:${line.line}:${line.text}`;
  return [...Map.groupBy(good, place).values()].map(([first]) => first!).slice(0, MAX_SOURCES)
    .map(({ line, figure }) => cite(line, [figure]));
}

function explainAsDerived(
  claimed: Claimed,
  sentence: string,
  pointer: Pointer,
  best: Match | undefined,
): { support: Support; score: number } | undefined {
  if (!isAmount(claimed)) return undefined;
  const scoreToBeat = best?.score ?? 0;
  const derivation = scoreToBeat < CONVINCING ? derive(claimed, sentence, pointer) : undefined;
  if (derivation && (!best || derivation.score > scoreToBeat)) {
    const sources = [...Map.groupBy(derivation.operands, ({ line }) => line)]
      .map(([line, operands]) => cite(line, operands.map(({ figure }) => figure)));
    return { support: { verdict: "derived", sources, formula: derivation.formula }, score: derivation.score };
  }
  // "In 2 places" is no more about a 2 that happens to be in one of them.
  const isChance = best?.line.output.layout === "matches" && countsLines(claimed, sentence) &&
    !countsLines(best.figure, best.line.text);
  const count = !best || isChance ? findCount(claimed, sentence, pointer) : undefined;
  const sources = count?.lines.map((line) => cite(line, [])) ?? [];
  const score =
    sources.length > 0 && sources.every(({ file, line }) => !file || line) && countsLines(claimed, sentence)
      ? 1
      : 0;
  return count && { support: { verdict: "derived", sources, formula: count.formula }, score };
}

/** The cell that the claim names, else one with its words and other numbers, else one with its number. */
function nearestShown(claimed: Claimed, matches: Match[], pointer: Pointer): Nearest | undefined {
  const { line, figure } = matches.find(({ meant }) => meant)?.meant ?? {};
  if (line) return { ...cite(line, figure ? [figure] : figuresOn(line)), shortfall: "differs" };
  for (const index of pointer.best) {
    const line = pointer.corpus.lines[index];
    const others = line &&
      figuresOn(line).filter((seen) => seen.kind === claimed.kind && isYear(seen) === isYear(claimed));
    if (others?.length && line) return { ...cite(line, others), shortfall: "differs" };
  }
  const [match] = matches;
  return match && !isDistinctive(claimed)
    ? { ...cite(match.line, [match.figure]), shortfall: "other_subject" }
    : undefined;
}

// A number that no line holds may count lines: the matches of a search, the files of a list, a table's rows.
const MAX_OUTPUTS = 3;

interface Count {
  lines: Line[];
  formula: string;
}

/** Whether a number is said of lines, files, matches or the like. */
function countsLines(claimed: Span, sentence: string): boolean {
  return COUNTED.test(plain(sentence.slice(claimed.end)));
}

function findCount(claimed: Quantity, sentence: string, pointer: Pointer): Count | undefined {
  if (claimed.decimals !== 0 || claimed.scale > 1 || claimed.unit === "%" || claimed.value < 2) {
    return undefined;
  }
  const { corpus } = pointer;
  const after = plain(sentence.slice(claimed.end));
  const noun = [...pointer.weights.keys()].filter((stem) =>
    after.split(/\W+/, 4).some((word) => word.startsWith(stem))
  );
  const pointedAt = pointer.bestOutputs(MAX_OUTPUTS);
  const listings = corpus.outputs.filter(({ layout }) => layout === "paths").slice(-MAX_OUTPUTS);

  const counts: [what: string, Line[]][] = [];
  if (/^\W+(?:\w+ )?(?:file|dosya)/.test(after)) {
    counts.push(...listings.map(({ lines }): [string, Line[]] => ["files listed", lines]));
  }
  for (const indexes of pointedAt) {
    const linesAt = (some: number[]): Line[] => some.flatMap((index) => corpus.lines[index] ?? []);
    const lines = linesAt(indexes).filter((line) => !isExitStatus(line));
    const isTable = /\.[ct]sv\b/i.test(lines[0]?.output.subject ?? "");
    const isListing = lines[0]?.output.kind !== "read" && lines[0]?.output.kind !== "fetch";
    const countsAll = isListing && !/^cat /.test(lines[0]?.output.subject ?? "")
      ? countsLines(claimed, sentence) || noun.length > 0
      : PARTS_OF_A_FILE.test(after);
    if (countsAll) counts.push(["lines", lines]);
    if (isTable) counts.push(["rows under the heading", lines.slice(1)]);
    if (/file|dosya/.test(after)) {
      counts.push(["files", [...new Map(lines.map((line) => [line.file, line])).values()]]);
    }
    for (const stem of noun) {
      const holders = linesAt(indexes.filter((index) => pointer.stemsOn(index).includes(stem)));
      // The lines of a log or a list stand for things. The sentences of a text do not.
      if (!holders.some(({ text }) => /\w\.$/.test(text))) counts.push([`lines with "${stem}"`, holders]);
    }
  }
  const [what, lines] = counts.find(([, { length }]) => length === claimed.value) ?? [];
  return lines && { lines, formula: `count of ${what} = ${lines.length}` };
}
