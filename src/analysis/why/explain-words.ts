// Any other sentence. Shared words do not show that two sentences agree, so one that is not a line's very
// words is `unchecked`, and is given the closest lines for the reader to judge.
import { type Citation, found, spanOf, type Support, UNCHECKED, unsupported } from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import { TELLS_OF_EDIT } from "./lexicon.ts";
import { cite, type Line } from "./outputs.ts";
import { Pointer } from "./pointer.ts";
import { termsOf } from "./statements.ts";
import { LETTERS, matchingWords, plain } from "./words.ts";

/** The share of a sentence's words that its sources must have between them. */
const MIN_COVERAGE = 0.45;
/** The share that the best of them must have alone. */
const MIN_ON_ONE_LINE = 0.2;
/** A further line is cited only for adding this share. */
const MIN_GAIN = 0.08;
const MAX_SOURCES = 3;
const WORD = new RegExp(`[${LETTERS}\\d'’]+`, "g");

export function explainWords(sentence: string, isAsked: boolean, evidence: Evidence): Support {
  const terms = termsOf(sentence);
  const citeWords = (line: Line): Citation => cite(line, matchingWords(line.text, [...terms.keys()]));
  const pointer = new Pointer(evidence.corpus("shown"), terms);
  const searches = [
    () =>
      TELLS_OF_EDIT.test(plain(sentence))
        ? covering(new Pointer(evidence.corpus("own_words"), terms), ({ sign }) => sign === "+")
        : [],
    () => covering(pointer, ({ output }) => !output.isOutdated),
    () => covering(new Pointer(evidence.given, terms), ({ output }) => output.tool === "prompt"),
  ];
  const lines = searches.values().map((search) => search()).find(({ length }) => length > 0);
  if (lines?.[0] && isQuoted(sentence, lines[0].text)) {
    return { ...found(citeWords(lines[0])), ...!lines[0].output.kind && { verdict: "from_prompt" } };
  }
  if (lines) {
    return {
      verdict: "unchecked",
      sources: lines.map((line) => citeDifferences(cite(line, []), sentence)),
    };
  }
  if (!isAsked) return UNCHECKED;

  for (const role of ["own_words", "report", "not_shown"] as const) {
    const [line] = covering(new Pointer(evidence.corpus(role), terms), () => true);
    if (line) return unsupported(undefined, citeWords(line), role);
  }
  const line = pointer.corpus.lines[pointer.best[0] ?? -1];
  return unsupported(undefined, line && citeWords(line), line?.output.isOutdated ? "outdated" : "differs");
}

/** Whether it is a whole sentence of the line, word for word. A part might stand after a "not" or an "if". */
function isQuoted(sentence: string, line: string): boolean {
  const bare = (text: string): string => plain(text).replace(/^\W+|\W+$|[*`]/g, "").replace(/\s+/g, " ");
  return [line, ...line.split(/(?<=[.!]) /)].some((each) =>
    !each.endsWith("?") && bare(each) === bare(sentence)
  );
}

/** Marks the words that the sentence lacks, among and next to those that it has. */
export function citeDifferences(source: Citation, sentence: string): Citation {
  const ours = new Set(plain(sentence).match(WORD));
  const words = [...source.text.matchAll(WORD)];
  const isShared = words.map(([word]) => ours.has(plain(word)));
  const [first, last] = [isShared.indexOf(true) - 1, isShared.lastIndexOf(true) + 1];
  return { ...source, marks: words.filter((_, i) => !isShared[i] && i >= first && i <= last).map(spanOf) };
}

/** The few lines that have enough of the words between them, best first; or none. */
function covering(pointer: Pointer, mayCite: (line: Line) => boolean): Line[] {
  const { lines } = pointer.corpus;
  const candidates = pointer.best.filter((index) => lines[index] && mayCite(lines[index]));
  const chosen = candidates.slice(0, 1);
  if (pointer.onLine(chosen[0] ?? -1) < MIN_ON_ONE_LINE) return [];
  let coverage = pointer.scoreOfAll(chosen);
  while (chosen.length < MAX_SOURCES) {
    const totals = candidates.map((index) => pointer.scoreOfAll([...chosen, index]));
    const best = Math.max(...totals);
    if (best - coverage < MIN_GAIN) break;
    chosen.push(candidates[totals.indexOf(best)] ?? -1);
    coverage = best;
  }
  if (coverage < MIN_COVERAGE) return [];
  // One word in common adds to the coverage, but would tell the reader nothing.
  return chosen.filter((index, i) => i === 0 || pointer.stemsOn(index).length > 1).flatMap((index) =>
    lines[index] ?? []
  );
}
