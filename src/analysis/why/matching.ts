// Finds the lines that hold a claimed figure.
import type { Corpus } from "./corpus.ts";
import { labelsOf } from "./labels.ts";
import { namesOtherColumn, namesOtherRow, namesOtherYear, signsClash } from "./mismatches.ts";
import { type Figure, isYear, numberWordsIn, significantDigits, wordsFor } from "./numbers.ts";
import { claimsSuccess, outcomesAgree, outcomesClash, showsFailure } from "./outcomes.ts";
import { figuresOn, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { type Claimed, isSameMeasure, type Likeness, likeness, sieve } from "./spellings.ts";
import { hasAnyWord, isTurkish } from "./words.ts";

/** A number with so many significant digits is unlikely to be anywhere by chance. */
const DISTINCTIVE_DIGITS: Record<Likeness, number> = { exact: 3, converted: 4, rounded: 5 };
/** How much of the claim's words a line must have where its number is not the very same. */
const MIN_SCORE: Record<Likeness, number> = { exact: 0, converted: 0.1, rounded: 0.2 };
const BONUS: Record<Likeness, number> = { exact: 0.15, converted: 0.1, rounded: 0 };
/** Words in a number's own key or heading count so much more than the others on its line. */
const LABEL_BONUS = 0.2;
/** Of the lines that may hold a common number, so many are read, those with the most words first. */
const MAX_LINES_READ = 300;
const MAX_LINES_SKIMMED = 2000;
/** So many of the lines with the most words may be the row that the claim is really about. */
const MAX_RIVALS = 3;

export interface Match {
  line: Line;
  figure: Figure;
  score: number;
  /** Why it is no source, if it is none. */
  objection?: "other_subject" | "failed";
}

export function isDistinctive(claimed: Figure, how: Likeness = "exact"): boolean {
  if (claimed.kind !== "quantity") return true;
  if (isYear(claimed)) return false;
  const digits = how === "exact" ? claimed.text.replace(/^[\D0]+|\D/g, "") : significantDigits(claimed);
  return digits.length >= DISTINCTIVE_DIGITS[how] && significantDigits(claimed).length > 1;
}

/** Best first. Of equals, the one that the model saw last. */
export function findMatches(claimed: Claimed, sentence: string, pointer: Pointer): Match[] {
  const { corpus } = pointer;
  const words = claimed.kind === "quantity" && claimed.scale === 1 ? wordsFor(claimed.value) : [];
  const candidates = [corpus.allMatching(sieve(claimed)), ...words.map((word) => corpus.withWord(word))];
  const indexes = new Set(candidates.flatMap((some) => pointer.bestOf(some, MAX_LINES_READ)));
  const isSuccess = claimsSuccess(sentence);

  function judge(index: number, line: Line, figure: Figure, how: Likeness): Match {
    const isAlone = how === "exact" && standsAlone(figure, line);
    const labelScore = pointer.scoreOfText(labelsOf([figure], index, corpus).join());
    const score = pointer.score(index) + labelScore * LABEL_BONUS +
      (isAlone && isDistinctive(claimed) ? 1 : BONUS[how]);
    if (isSuccess && showsFailure(line) || outcomesClash(sentence, claimed, line, figure)) {
      return { line, figure, score, objection: "failed" };
    }
    const isAbout = isAlone || isDistinctive(claimed, how) || labelScore > 0 ||
      pointer.touches(index) && pointer.score(index) >= MIN_SCORE[how] ||
      isSameMeasure(claimed, figure) && (how !== "converted" || isDistinctive(claimed)) ||
      how === "exact" &&
        (cannotShareWords(claimed, sentence, line, pointer) ||
          outcomesAgree(sentence, claimed, line, figure));
    const isSource = isAbout && !namesOtherColumn(claimed, figure, index, pointer) &&
      !signsClash(sentence, claimed, line, figure) &&
      !pointer.best.slice(0, MAX_RIVALS).some((rival) =>
        namesOtherRow(index, rival, pointer) || namesOtherYear(sentence, claimed, index, rival, pointer)
      );
    return { line, figure, score, objection: isSource ? undefined : "other_subject" };
  }

  return [...indexes].sort((a, b) => b - a).flatMap((index) => {
    const line = corpus.lines[index];
    if (!line) return [];
    const matches = [...figuresOn(line), ...words.length > 0 ? numberWordsIn(line.text) : []].flatMap(
      (figure) => {
        const how = likeness(claimed, figure);
        return how ? [judge(index, line, figure, how)] : [];
      },
    ).sort((a, b) => b.score - a.score);
    return matches.find(({ objection }) => !objection) ?? matches.slice(0, 1);
  }).sort((a, b) => b.score - a.score);
}

/** All that a command printed, such as the result of a calculation. */
function standsAlone(figure: Figure, { text, output }: Line): boolean {
  return output.lines.length <= 2 && text.trim() === figure.text;
}

/** A bare number in the answer has no words, and two languages share none. */
function cannotShareWords(claimed: Figure, sentence: string, line: Line, pointer: Pointer): boolean {
  return pointer.weights.size === 0 ||
    claimed.text.length > 1 && isTurkish(sentence) !== line.output.decimalComma;
}

/**
 * The very number is on a line, and is distinctive or has a word of the claim beside it. That is the usual
 * case, and takes little time, since the search ends at the first such line.
 */
export function standsPlainly(claimed: Claimed, sentence: string, stems: string[], corpus: Corpus): boolean {
  const isSuccess = claimsSuccess(sentence);
  return corpus.matching(sieve(claimed)).take(MAX_LINES_SKIMMED).some((index) => {
    const line = corpus.lines[index];
    return line && (isDistinctive(claimed) || hasAnyWord(line.text, stems)) &&
      figuresOn(line).some((seen) =>
        likeness(claimed, seen) === "exact" && !outcomesClash(sentence, claimed, line, seen) &&
        !signsClash(sentence, claimed, line, seen)
      ) && !(isSuccess && showsFailure(line));
  });
}
