// Finds the lines that hold a claimed figure.
import type { Corpus } from "./corpus.ts";
import { type Figure, isYear, numberWordsIn, significantDigits, wordsFor } from "./numbers.ts";
import { claimsSuccess, outcomesClash, showsFailure } from "./outcomes.ts";
import { figuresOn, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { type Claimed, type Likeness, likeness, sieve } from "./spellings.ts";
import { isTurkish } from "./words.ts";

/** A number with so many significant digits is unlikely to be anywhere by chance. */
const DISTINCTIVE_DIGITS: Record<Likeness, number> = { exact: 3, converted: 4, rounded: 5 };
/** How much of the claim's words a line must have where its number is not the very same. */
const LEAST_SCORE: Record<Likeness, number> = { exact: 0, converted: 0.1, rounded: 0.2 };
const BONUS: Record<Likeness, number> = { exact: 0.15, converted: 0.1, rounded: 0 };
/** Of the lines that may hold a common number, so many are read, those with the most words first. */
const MOST_LINES_READ = 300;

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
  const indexes = new Set([
    ...corpus.matching(sieve(claimed)),
    ...words.flatMap((word) => corpus.withWord(word)),
  ]);
  const isSuccess = claimsSuccess(sentence);

  const matchOn = (index: number): Match[] => {
    const line = corpus.lines[index];
    if (!line) return [];
    return [...figuresOn(line), ...words.length > 0 ? numberWordsIn(line.text) : []].flatMap((figure) => {
      const how = likeness(claimed, figure);
      if (!how) return [];
      const isAbout = isDistinctive(claimed, how) ||
        pointer.touches(index) && pointer.score(index) >= LEAST_SCORE[how] ||
        how === "exact" && cannotShareWords(claimed, sentence, line, pointer);
      const objection = isSuccess && showsFailure(line) || outcomesClash(sentence, claimed, line, figure)
        ? "failed" as const
        : isAbout
        ? undefined
        : "other_subject" as const;
      return [{ line, figure, score: pointer.score(index) + BONUS[how], objection }];
    }).sort((a, b) => Number(Boolean(a.objection)) - Number(Boolean(b.objection)) || b.score - a.score).slice(
      0,
      1,
    );
  };
  return [...indexes].sort((a, b) => pointer.score(b) - pointer.score(a) || b - a).slice(0, MOST_LINES_READ)
    .flatMap(matchOn).sort((a, b) => b.score - a.score);
}

/** A bare number, in the answer or as a command's output, has no words; nor do two languages share any. */
function cannotShareWords(claimed: Figure, sentence: string, line: Line, pointer: Pointer): boolean {
  return pointer.weights.size === 0 || line.output.lines.length <= 2 && line.text.trim() === claimed.text ||
    claimed.text.length > 1 && isTurkish(sentence) !== line.output.decimalComma;
}

/** The same distinctive number is somewhere. That needs no look at the words, and is the usual case. */
export function standsPlainly(claimed: Claimed, corpus: Corpus): boolean {
  return isDistinctive(claimed) &&
    corpus.matching(sieve(claimed)).take(MOST_LINES_READ).some((index) => {
      const line = corpus.lines[index];
      return line && !line.output.failed &&
        figuresOn(line).some((seen) => likeness(claimed, seen) === "exact");
    });
}
