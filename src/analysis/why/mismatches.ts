// The right number in the wrong row or column, or with the wrong sign, is a usual mistake, and no source.
import { labelsOf } from "./labels.ts";
import { type Figure, isAmount, isQuantity, isYear } from "./numbers.ts";
import { figuresOn, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { isNumeric, plain, wordsIn } from "./words.ts";

/** The words that tell one row from another are at least this share of the claim's. */
const NAMING_SHARE = 0.15;
const PERIOD = /^(?:[qh]\d|(?:19|20)\d\d)$/;
/** After one of these a number is what the year's is compared with. */
const COMPARED_WITH = /\b(?:from|than|vs\.?|versus|against|compared \w+) \W{0,3}$/;
const UPWARD = /\b(?:profit|gain|gr[eo]w|rose|increas|surplus|balance)/;
/** Such a word counts before the number, and so many characters after it. */
const UPWARD_REACH = 12;
const DOWNWARD = /\b(?:los[st]|negative|minus|down|f[ae]ll|drop|de[cf]|shr[aiu]nk|reduc|overdr|below|owe)/;

/** Whether the claim names the row `rival`, and not the like row `index` that has its number. */
export function namesOtherRow(index: number, rival: number, pointer: Pointer): boolean {
  const [row, other] = [pointer.corpus.lines[index], pointer.corpus.lines[rival]];
  if (!row || row.output !== other?.output) return false;
  const [ours, theirs] = [pointer.stemsOver(index), pointer.stemsOver(rival)];
  const naming = theirs.filter((stem) => !ours.includes(stem) && !isNumeric(stem));
  return ours.every((stem) => theirs.includes(stem)) &&
    naming.reduce((sum, stem) => sum + (pointer.weights.get(stem) ?? 0), 0) >= NAMING_SHARE &&
    shapeOf(row) === shapeOf(other);
}

/** Whether the claim names the year of the row `rival`, and the like row `index` is of another year. */
export function namesOtherYear(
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
export function signsClash(sentence: string, claimed: Figure, line: Line, seen: Figure): boolean {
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

/** Whether the claim says that its number counts another field of the row, or is of another column's period. */
export function namesOtherColumn(claimed: Figure, seen: Figure, index: number, pointer: Pointer): boolean {
  const line = pointer.corpus.lines[index];
  const others = line ? figuresOn(line).filter((other) => other !== seen && isQuantity(other)) : [];
  if (!isQuantity(claimed) || others.length === 0) return false;
  const [counted, itsOwn] = [claimed, seen].map(thingCounted);
  // "41 deletions" against `41 insertions, 7 deletions`.
  const isOtherCount = counted && itsOwn && !pointer.weights.has(itsOwn);
  if (isOtherCount && others.some((other) => thingCounted(other) === counted)) return true;
  const [ours = [], ...theirs] = labelsOf([seen, ...others], index, pointer.corpus)
    .map((label) => wordsIn(label).map(({ stem }) => stem));
  if (ours.length === 0 || ours.some((stem) => pointer.weights.has(stem))) return false;
  // A small number is in many a column by chance, so any word for another column tells against it.
  const isSmall = claimed.text.length === 1;
  const isOfPeriod = ours.some((stem) => PERIOD.test(stem));
  return theirs.flat().some((stem) =>
    isOfPeriod
      ? PERIOD.test(stem) && pointer.weights.has(stem)
      : stem === counted || isSmall && pointer.weights.has(stem)
  );
}

/** The stem of the word after a number. */
function thingCounted(figure: Figure): string | undefined {
  return isQuantity(figure) ? wordsIn(figure.unit)[0]?.stem : undefined;
}
