// The verdict on one number.
import { derive } from "./arithmetic.ts";
import type { Citation, Nearest, Span, Support } from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import { findMatches, isDistinctive, type Match } from "./matching.ts";
import { type Figure, isAmount, isYear, type Quantity } from "./numbers.ts";
import { claimsSuccess } from "./outcomes.ts";
import { cite, figuresOn, isExitStatus, type Line } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import type { Claimed } from "./spellings.ts";
import { matchingWords, plain } from "./words.ts";

const MAX_SOURCES = 3;
/** A further source is given only if its score is at least this share of the best. */
const RUNNER_UP = 0.8;
/** Arithmetic is not tried where a line that holds the number has such a score. */
const CONVINCING = 0.6;

const ABOUT_A_YEAR = /\b(in|since|until|year|copyright)\b|\by[ıi]l|©/i;

type Excluded = { nearest: Nearest; score: number };

const isSource = ({ objection }: Match): boolean => !objection;

export function explainFigure(claimed: Claimed, sentence: string, terms: Terms, evidence: Evidence): Support {
  const pointer = new Pointer(evidence.shown, terms);
  if (isLineReference(sentence, claimed)) {
    const [line] = referredLines(sentence, claimed, pointer);
    if (line) return { verdict: "found", sources: [cite(line, matchingWords(line.text, [...terms.keys()]))] };
  }
  const matches = findMatches(claimed, sentence, pointer);
  const sources = matches.filter(isSource);
  const [best] = sources;
  const excluded = (): Excluded | undefined => excludedMatch(claimed, sentence, terms, evidence);
  // A value that the model has just set is not borne out by the same small number somewhere else.
  const rival = best && best.score < CONVINCING && !isDistinctive(claimed) ? excluded() : undefined;
  if (best && rival?.nearest.shortfall === "own_words" && rival.score > 2 * best.score) {
    return { verdict: "unsupported", sources: [], nearest: rival.nearest };
  }
  const isContradicted = matches.some(({ objection }) => objection === "failed");
  const derived = isContradicted ? undefined : explainAsDerived(claimed, sentence, pointer, best);
  if (derived) return derived;

  const given = claimsSuccess(sentence)
    ? []
    : findMatches(claimed, sentence, new Pointer(evidence.given, terms)).filter(isSource)
      // Every run is told the date, which must not bear out any total that equals the year.
      .filter(({ figure }) =>
        figure.kind !== "date" || claimed.kind === "date" || ABOUT_A_YEAR.test(sentence)
      );
  if (sources.length > 0) return { verdict: "found", sources: citeBest(sources) };
  if (given.length > 0) return { verdict: "from_prompt", sources: citeBest(given) };

  const nearest = excluded()?.nearest ?? nearestShown(claimed, matches, pointer);
  return { verdict: "unsupported", sources: [], nearest };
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
): Support | undefined {
  if (!isAmount(claimed) || isLineReference(sentence, claimed)) return undefined;
  const scoreToBeat = best?.score ?? 0;
  const derivation = scoreToBeat < CONVINCING ? derive(claimed, sentence, pointer) : undefined;
  if (derivation && (!best || derivation.score > scoreToBeat)) {
    const sources = [...Map.groupBy(derivation.operands, ({ line }) => line)]
      .map(([line, operands]) => cite(line, operands.map(({ figure }) => figure)));
    return { verdict: "derived", sources, formula: derivation.formula };
  }
  // "In 2 places" is no more about a 2 that happens to be in one of them.
  const isChance = best?.line.output.layout === "matches" && countsLines(claimed, sentence) &&
    !countsLines(best.figure, best.line.text);
  const count = !best || isChance ? findCount(claimed, sentence, pointer) : undefined;
  return count &&
    { verdict: "derived", sources: count.lines.map((line) => cite(line, [])), formula: count.formula };
}

function excludedMatch(
  claimed: Claimed,
  sentence: string,
  terms: Terms,
  { excluded }: Evidence,
): Excluded | undefined {
  for (const [shortfall, corpus] of excluded) {
    const match = findMatches(claimed, sentence, new Pointer(corpus, terms)).find(isSource);
    if (match) return { nearest: { ...cite(match.line, [match.figure]), shortfall }, score: match.score };
  }
}

/** A line that contradicts the claim, else one with its words and other numbers, else one with its number. */
function nearestShown(claimed: Claimed, matches: Match[], pointer: Pointer): Nearest | undefined {
  const failed = matches.find(({ objection }) => objection === "failed");
  if (failed) return { ...cite(failed.line, figuresOn(failed.line)), shortfall: "failed" };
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
const COUNTED =
  /^(?:\W+\w+){0,2}?\W+(?:line|row|record|entr|item|file|match|place|time|occurrence|result|satir|kayit|dosya|yer)/;
/** All the lines of a file are so many rows or entries, but not so many matches or times. */
const PARTS_OF_A_FILE = /^(?:\W+\w+){0,2}?\W+(?:line|row|record|entr|item|file|satir|kayit|dosya)/;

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

// In "src/app.ts:42" or "on line 42" the number is a line's own, not one that stands on it.
const BEFORE = /(?:\.[a-z]\w{0,4}`?(?::|#l)|\b(?:lines?|satir) )(?:\d+(?: ?[-–:] ?|,? and |, | to ))*$/;
const AFTER = /^(?:[-–]\d+)?(?:\.|'?[iu]?nc[iu]) satir/;
const FILE_NAME = /[\w./-]*\w\.[a-z]\w{0,4}\b/gi;
/** A reference is wrong where its line has less than this share of the words that the file's best line has. */
const MIN_SHARE_OF_BEST = 0.3;

function isLineReference(sentence: string, { start, end }: Figure): boolean {
  return BEFORE.test(plain(sentence.slice(Math.max(0, start - 40), start))) ||
    AFTER.test(plain(sentence.slice(end, end + 20)));
}

/** The lines with that number, best first, that the model saw in the file which the sentence names. */
function referredLines(sentence: string, figure: Figure, pointer: Pointer): Line[] {
  const { lines } = pointer.corpus;
  const files = new Set(lines.flatMap(({ file }) => file ?? []));
  const names = [...sentence.matchAll(FILE_NAME)].filter(({ 0: name, index }) =>
    sentence.startsWith(":", index + name.length) || files.values().some((file) => isNamed(file, name))
  );
  const name = (names.findLast(({ index }) => index < figure.start) ?? names[0])?.[0];
  const inFile = [...lines.keys()].filter((index) => !name || isNamed(lines[index]?.file ?? "", name));
  const isEndOfRange = /\d(?: ?[-–] ?| to )$/.test(sentence.slice(0, figure.start));
  const best = isEndOfRange ? 0 : inFile.reduce((most, index) => Math.max(most, pointer.onLine(index)), 0);
  const nearby = (index: number): number =>
    Math.max(pointer.onLine(index), pointer.onLine(index + 1) / 2, pointer.onLine(index - 1) / 2);
  return inFile
    .filter((index) =>
      lines[index]?.line === Number(figure.text) && nearby(index) >= best * MIN_SHARE_OF_BEST
    )
    .sort((a, b) => pointer.score(b) - pointer.score(a) || b - a)
    .flatMap((index) => lines[index] ?? []);
}

function isNamed(file: string, name: string): boolean {
  return `/${file}`.endsWith(`/${name.replace(/^\.\//, "")}`);
}
