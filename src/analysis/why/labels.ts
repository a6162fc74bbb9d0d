// A number's label is the key before it, or the headings of its column.
import type { Span } from "./claim.ts";
import type { Corpus } from "./corpus.ts";
import { isAmount } from "./numbers.ts";
import { figuresOn, type Line, withFieldsApart } from "./outputs.ts";

const KEY = /([a-z][\w-]*)["']?(?:: *|=)["']?$/i;
const MAX_KEY_LENGTH = 40;
const FIELD_END = /[|;\t]|(?<=\S) {2,}|$/g;
/** Headings are looked for so many lines above a row. */
const REACH = 40;

const headingsByLine = new WeakMap<Line, string[]>();

/** For each of some numbers on line `index`. It is empty where there is none. */
export function labelsOf(numbers: Span[], index: number, { lines }: Corpus): string[] {
  const row = lines[index];
  if (!row) return [];
  const ends = fieldEnds(row);
  const headings = lines.slice(Math.max(0, index - REACH), ends.length > 1 ? index : 0)
    .filter(({ output }) => output === row.output)
    .map((line) => headingsByLine.getOrInsertComputed(line, headingsOn));
  return numbers.map(({ start }) => {
    // Counted from the right, since the column of names often has no heading.
    const column = ends.findIndex((end) => end > start) - ends.length;
    return KEY.exec(row.text.slice(Math.max(0, start - MAX_KEY_LENGTH), start))?.[1] ??
      headings.flatMap((fields) => fields.at(column) ?? []).join(" ");
  });
}

function fieldEnds(line: Line): number[] {
  return [...withFieldsApart(line).replace(/\|\s*$/, "").matchAll(FIELD_END)].map(({ index }) => index);
}

/** None, unless the line has fields and no quantities in them. */
function headingsOn(line: Line): string[] {
  const ends = fieldEnds(line);
  const [nameEnd = 0] = ends;
  const isHeading = ends.length > 1 &&
    figuresOn(line).every((figure) => figure.start < nameEnd || !isAmount(figure));
  return isHeading ? ends.map((end, i) => line.text.slice((ends[i - 1] ?? -1) + 1, end)) : [];
}
