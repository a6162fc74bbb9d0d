// The right number in the wrong row or column is a usual mistake, and no source.
import { labelsOf } from "./labels.ts";
import { type Figure, isAmount, isQuantity } from "./numbers.ts";
import { figuresOn, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { isNumeric, wordsIn } from "./words.ts";

/** The words that tell one row from another are at least this share of the claim's. */
const NAMING_SHARE = 0.15;
const PERIOD = /^(?:[qh]\d|(?:19|20)\d\d)$/;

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

/** What is left of a line when all its names, and all its numbers, are made alike. */
function shapeOf({ text }: Line): string {
  return text.replace(/[^\s,;:|="()]+/g, (part) => /^\W?\d/.test(part) ? "0" : "a").replace(/\s+/g, "")
    .replace(/a+/g, "a").replace(/,$/, "");
}

/** Whether the claim says that its number counts another field of the row, or is of another column's period. */
export function namesOtherColumn(claimed: Figure, seen: Figure, index: number, pointer: Pointer): boolean {
  const line = pointer.corpus.lines[index];
  const others = line ? figuresOn(line).filter((other) => other !== seen && isAmount(other)) : [];
  if (!isQuantity(claimed) || others.length === 0) return false;
  const [ours = [], ...theirs] = labelsOf([seen, ...others], index, pointer.corpus)
    .map((label) => wordsIn(label).map(({ stem }) => stem));
  if (ours.length === 0 || ours.some((stem) => pointer.weights.has(stem))) return false;
  const counted = wordsIn(claimed.unit)[0]?.stem;
  const isOfPeriod = ours.some((stem) => PERIOD.test(stem));
  return theirs.flat().some((stem) =>
    isOfPeriod ? PERIOD.test(stem) && pointer.weights.has(stem) : stem === counted
  );
}
