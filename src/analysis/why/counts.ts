// A number that no line holds may count lines: the matches of a search, the files of a list, a table's rows.
import type { Span } from "./claim.ts";
import type { Quantity } from "./numbers.ts";
import { isExitStatus, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { plain } from "./words.ts";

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
export function countsLines(claimed: Span, sentence: string): boolean {
  return COUNTED.test(plain(sentence.slice(claimed.end)));
}

export function findCount(claimed: Quantity, sentence: string, pointer: Pointer): Count | undefined {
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
