// The verdict on one number.
import { derive } from "./arithmetic.ts";
import type { Citation, Nearest, Support } from "./claim.ts";
import { countsLines, findCount } from "./counts.ts";
import type { Evidence } from "./evidence.ts";
import { isLineReference, referredLines } from "./line-references.ts";
import { findMatches, isDistinctive, type Match } from "./matching.ts";
import { isAmount, isYear } from "./numbers.ts";
import { claimsSuccess } from "./outcomes.ts";
import { cite, figuresOn } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import type { Claimed } from "./spellings.ts";
import { matchingWords } from "./words.ts";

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
