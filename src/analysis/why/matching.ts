// Finds the lines that hold a claimed figure.
import { labelsOf } from "./corpus.ts";
import { COMPARED_WITH, DOWNWARD, PAST, PRESENT, UPWARD } from "./lexicon.ts";
import type { Figure } from "./numbers.ts";
import { isAmount, isQuantity, isYear, numberWordsIn, significantDigits, wordsFor } from "./numbers.ts";
import { figuresOn, isRow, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { type Claimed, isSameMeasure, type Likeness, likeness, sieve } from "./spellings.ts";
import { isNumeric, isTurkish, plain, wordsIn } from "./words.ts";

/** A number with so many significant digits is unlikely to be anywhere by chance. */
const DISTINCTIVE_DIGITS: Record<Likeness, number> = { exact: 3, converted: 4, rounded: 5 };
/** How much of the claim's words a line must have where its number is not the very same. */
const MIN_SCORE: Record<Likeness, number> = { exact: 0, converted: 0.1, rounded: 0.2 };
const BONUS: Record<Likeness, number> = { exact: 0.15, converted: 0.1, rounded: 0 };
/** Words in a number's own key or heading count so much more than the others on its line. */
const LABEL_BONUS = 0.2;
/** Of the lines that may hold a common number, so many are read, those with the most words first. */
const MAX_LINES_READ = 40;
/** So many of the lines with the most words may be the row that the claim is really about. */
const MAX_RIVALS = 3;

export interface Match {
  line: Line;
  figure: Figure;
  score: number;
  /** Why it is no source, if it is none. */
  objection?: "other_subject" | "outdated";
  /** For a number in the wrong cell of a table: the row that the claim names, and the cell, if it names that. */
  meant?: { line: Line; figure?: Figure };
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
  const isOfNow = PRESENT.test(plain(sentence)) && !PAST.test(plain(sentence));

  function judge(index: number, line: Line, figure: Figure, how: Likeness): Match {
    const isAlone = how === "exact" && standsAlone(figure, line);
    const labelScore = pointer.scoreOfText(labelsOf([figure], index, corpus).join());
    const score = pointer.score(index) + labelScore * LABEL_BONUS +
      (isAlone && isDistinctive(claimed) ? 1 : BONUS[how]);
    const isAbout = isAlone || isDistinctive(claimed, how) || labelScore > 0 ||
      pointer.touches(index) && pointer.score(index) >= MIN_SCORE[how] ||
      isSameMeasure(claimed, figure) && (how !== "converted" || isDistinctive(claimed)) ||
      how === "exact" && cannotShareWords(claimed, sentence, line, pointer);
    const column = otherColumn(sentence, claimed, figure, index, pointer);
    const row = pointer.best.slice(0, MAX_RIVALS).find((rival) =>
      namesOtherRow(index, rival, pointer) || namesOtherYear(sentence, claimed, index, rival, pointer)
    );
    const meant = row !== undefined ? { line: corpus.lines[row]! } : column && { line, figure: column };
    if (!isAbout || meant || signsClash(sentence, claimed, line, figure)) {
      return { line, figure, score, objection: "other_subject", meant };
    }
    const isOutdated = isOfNow && line.output.isOutdated &&
      pointer.best.slice(0, MAX_RIVALS).some((rival) => {
        const later = corpus.lines[rival]!;
        return rival > index && later.output !== line.output &&
          later.output.subject === line.output.subject && later.text !== line.text;
      });
    return { line, figure, score, objection: isOutdated ? "outdated" : undefined };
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

// The right number in the wrong row or column, or with the wrong sign, is a usual mistake, and no source.
/** The words that tell one row from another are at least this share of the claim's. */
const NAMING_SHARE = 0.15;
const PERIOD = /^(?:[qh]\d|(?:19|20)\d\d)$/;
/** A word for a gain counts before the number, and so many characters after it. */
const UPWARD_REACH = 12;

/** Whether the claim names the row `rival`, and not the like row `index` that has its number. */
function namesOtherRow(index: number, rival: number, pointer: Pointer): boolean {
  const [row, other] = [pointer.corpus.lines[index], pointer.corpus.lines[rival]];
  if (!row || row.output !== other?.output) return false;
  const [ours, theirs] = [pointer.stemsOver(index), pointer.stemsOver(rival)];
  const naming = theirs.filter((stem) => !ours.includes(stem) && !isNumeric(stem));
  return ours.every((stem) => theirs.includes(stem)) &&
    naming.reduce((sum, stem) => sum + (pointer.weights.get(stem) ?? 0), 0) >= NAMING_SHARE &&
    shapeOf(row) === shapeOf(other);
}

/** Whether the claim names the year of the row `rival`, and the like row `index` is of another year. */
function namesOtherYear(
  sentence: string,
  claimed: Figure,
  index: number,
  rival: number,
  { corpus, weights }: Pointer,
): boolean {
  const [row, other] = [corpus.lines[index], corpus.lines[rival]];
  if (!row || row.output !== other?.output) return false;
  const [ours, theirs] = [row, other].map((line) => figuresOn(line).filter(isYear));
  const isNamed = ({ text }: Figure): boolean => weights.has(text);
  return isAmount(claimed) && ours?.length === 1 && !ours.some(isNamed) && theirs?.length === 1 &&
    theirs.some(isNamed) && shapeOf(row) === shapeOf(other) &&
    !COMPARED_WITH.test(plain(sentence.slice(0, claimed.start)));
}

/** A number with no sign has none to clash, since costs are often written with a minus, unless it is a gain. */
function signsClash(sentence: string, claimed: Figure, line: Line, seen: Figure): boolean {
  const [ours, theirs] = [signOf(sentence, claimed), signOf(line.text, seen)];
  if (ours || theirs !== "-") return Boolean(ours && theirs) && ours !== theirs;
  const text = plain(sentence);
  return UPWARD.test(text.slice(0, claimed.end + UPWARD_REACH)) && !DOWNWARD.test(text);
}

function signOf(text: string, { start }: Figure): string | undefined {
  return /(?<![\w%)-])([-−+])[$€£₺]?$/.exec(text.slice(Math.max(0, start - 3), start))?.[1]?.replace(
    "−",
    "-",
  );
}

/** What is left of a line when all its names, and all its numbers, are made alike. */
function shapeOf({ text }: Line): string {
  return text.replace(/[^\s,;:|="()]+/g, (part) => /^\W?\d/.test(part) ? "0" : "a").replace(/\s+/g, "")
    .replace(/a+/g, "a").replace(/,$/, "");
}

/** The row's other number that the claim is about, by what it counts or by its column's heading. */
function otherColumn(
  sentence: string,
  claimed: Figure,
  seen: Figure,
  index: number,
  pointer: Pointer,
): Figure | undefined {
  const line = pointer.corpus.lines[index];
  const others = line ? figuresOn(line).filter((other) => other !== seen && isQuantity(other)) : [];
  if (!isQuantity(claimed) || others.length === 0) return undefined;
  const [counted, itsOwn] = [claimed, seen].map(thingCounted);
  // "41 deletions" against `41 insertions, 7 deletions`.
  const isOtherCount = counted && itsOwn && !pointer.weights.has(itsOwn);
  const sameThing = others.find((other) => thingCounted(other) === counted);
  if (isOtherCount && sameThing) return sameThing;
  const labels = labelsOf([seen, ...others], index, pointer.corpus);
  const [ours = [], ...theirs] = labels.map((label) => wordsIn(label).map(({ stem }) => stem));
  if (ours.length === 0 || ours.some((stem) => pointer.weights.has(stem))) return undefined;
  if (ours.some((stem) => PERIOD.test(stem))) {
    return others.find((_, i) => theirs[i]?.some((stem) => PERIOD.test(stem) && pointer.weights.has(stem)));
  }
  // Columns that only spaces set apart may be matched to the wrong heading.
  const words = isRow(line!) ? plain(sentence).split(/\W+/) : [];
  return others.find((_, i) =>
    words.includes(plain(labels[i + 1] ?? "").trim() || "-") || theirs[i]?.includes(counted ?? "-")
  );
}

/** The stem of the word after a number. */
function thingCounted(figure: Figure): string | undefined {
  return isQuantity(figure) ? wordsIn(figure.unit)[0]?.stem : undefined;
}
