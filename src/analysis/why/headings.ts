// Tells which columns of a table a claim names.
import type { Span } from "./claim.ts";
import { isQuantity, isYear } from "./numbers.ts";
import { figuresOn, type Line, withFieldsApart } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";

const FIELD_END = /[|;\t]|(?<=\S) {2,}|$/g;
/** Headings are looked for so many lines above a row. */
const REACH = 40;
/** What is left of a number's score where the claim names only other columns. */
const OTHER_COLUMN = 0.6;

/** A weight for each of the numbers on line `index`. */
export function columnWeights(index: number, numbers: Span[], pointer: Pointer): number[] {
  const { lines } = pointer.corpus;
  const row = lines[index];
  if (!row) return [];
  const ends = fieldEnds(row);
  const named = numbers.map(() => 0);
  for (let above = index - 1; above >= index - REACH; above--) {
    const heading = lines[above];
    if (heading?.output !== row.output) break;
    const stems = pointer.stemsOn(above);
    if (stems.length === 0 || !isHeading(heading)) continue;
    const fields = fieldsOf(heading).map((field) => pointer.scoreOfText(field));
    // Counted from the right, since the column of labels often has no heading.
    numbers.forEach(({ start }, i) => {
      named[i] = (named[i] ?? 0) + (fields.at(ends.findIndex((end) => end > start) - ends.length) ?? 0);
    });
  }
  const most = Math.max(...named);
  return named.map((score) => score >= most / 2 ? 1 : OTHER_COLUMN);
}

function fieldEnds(line: Line): number[] {
  return [...withFieldsApart(line).replace(/\|\s*$/, "").matchAll(FIELD_END)].map(({ index }) => index);
}

function fieldsOf(line: Line): string[] {
  return fieldEnds(line).map((end, i, ends) => line.text.slice(ends[i - 1] ?? 0, end));
}

function isHeading(line: Line): boolean {
  const [labelEnd = 0, ...others] = fieldEnds(line);
  return others.length > 0 &&
    figuresOn(line).every((figure) => figure.start < labelEnd || !isQuantity(figure) || isYear(figure));
}
