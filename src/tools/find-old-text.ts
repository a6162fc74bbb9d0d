// Where `edit_file`'s old_text is or, for a model that got it wrong, what to do about that.
import { Failed } from "../base/errors.ts";
import { MASK } from "../base/secrets.ts";
import { excerpt, lineNumber, linesOf } from "../base/text.ts";
import type { Splice } from "../workspace/splice.ts";
import { withLf } from "../workspace/text-file.ts";

export interface Edit {
  old_text: string;
  new_text: string;
  all?: boolean;
}

const MAX_PLACES = 100_000;
const PLACES_NAMED = 5;
const LINES_QUOTED = 8;
const MAX_QUOTE_WIDTH = 300;
const LINES_COMPARED = 100_000;

export function splicesFor(edit: Edit, text: string, file: string): Splice[] {
  const given = withLf(edit.old_text).toWellFormed();
  // A model cannot see how an accent is composed.
  const forms = new Set([given, given.normalize("NFC"), given.normalize("NFD")]);
  const old = forms.values().find((form) => occurs(form, text));
  if (old === undefined) {
    throw new Failed("PATCH_CONFLICT", `old_text is not in ${file}. ${adviceOnMiss(given, edit, text)}`);
  }
  const starts = edit.all ? everyPlace(old, text, file) : [onlyPlace(old, text, file)];
  const insert = withLf(edit.new_text).toWellFormed();
  return starts.map((start) => ({ start, end: start + old.length, insert }));
}

/** Of two that overlap, the first counts. */
function everyPlace(old: string, text: string, file: string): number[] {
  const starts: number[] = [];
  for (const start of occurrences(old, text)) {
    if (start < (starts.at(-1) ?? -Infinity) + old.length) continue;
    if (starts.push(start) <= MAX_PLACES) continue;
    throw new Failed(
      "RESOURCE_EXHAUSTED",
      `old_text is in ${file} over ${MAX_PLACES} times. Use the shell.`,
    );
  }
  return starts;
}

function onlyPlace(old: string, text: string, file: string): number {
  const starts = [...occurrences(old, text).take(PLACES_NAMED + 1)];
  if (starts.length === 1) return starts[0]!;
  const lines = starts.slice(0, PLACES_NAMED).map((at) => lineNumber(text, at)).join(", ");
  const more = starts.length > PLACES_NAMED ? " and more" : "";
  throw new Failed(
    "PATCH_CONFLICT",
    `old_text is in ${file} more than once: at lines ${lines}${more}. ` +
      "Add a line from above or below to make it unique, or set all to true.",
  );
}

function adviceOnMiss(old: string, edit: Edit, text: string): string {
  if (old.includes(MASK)) {
    return `${MASK} stands for a value that is hidden from you. Edit the text before or after it, and leave it out.`;
  }
  const unnumbered = old.replace(/^ *\d+(\t|: ?| )/gm, "");
  if (unnumbered !== old && unnumbered.trim() && occurs(unnumbered, text)) {
    return "Leave the line numbers out of old_text and new_text: they are not in the file.";
  }
  if (old.includes("\\n") && occurs(old.replaceAll("\\n", "\n"), text)) {
    return "Use real line breaks, not a backslash and an n.";
  }
  const insert = withLf(edit.new_text);
  const done = insert.length > 20 && occurs(insert, text) ? "new_text is there already. " : "";
  const wanted = [...linesOf(old.trim())];
  const first = nearestLine(wanted, text);
  if (first === undefined) return `${done}Read the file, and copy old_text from it exactly.`;

  const found = [...linesOf(text).drop(first).take(wanted.length)];
  const differing = found.findIndex((line, i) => line.trim() !== wanted[i]?.trim());
  const from = Math.max(0, differing - 2);
  const quoted = found.slice(from, from + LINES_QUOTED).map((line) => excerpt(line, 0, MAX_QUOTE_WIDTH));
  const how = differing < 0 ? "Its spaces or tabs differ from the text" : "The nearest text is";
  return `${done}${how} at line ${first + from + 1}. Copy it exactly:\n${quoted.join("\n")}`;
}

/** The index of the line at which `wanted` most nearly begins, going by the words that its first lines share. */
function nearestLine(wanted: string[], text: string): number | undefined {
  const wordsOf = (line: string): Set<string> =>
    new Set(line.slice(0, MAX_QUOTE_WIDTH).toLowerCase().match(/\w+|\S/g));
  const probes = wanted.slice(0, LINES_QUOTED).map(wordsOf);
  const scores: number[] = [];
  let index = 0;
  for (const line of linesOf(text).take(LINES_COMPARED)) {
    const words = wordsOf(line);
    scores.push(0);
    probes.slice(0, index + 1).forEach((probe, i) => {
      scores[index - i]! += 2 * probe.intersection(words).size / (probe.size + words.size || 1);
    });
    index++;
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best >= probes.length / 3 && best > 0 ? scores.indexOf(best) : undefined;
}

// `indexOf` can take time by the product of the two lengths: half a minute for 10 KB that all but occurs
// throughout 2 MB. This is the search of Knuth, Morris and Pratt, which takes time by their sum.
/** For so short a part, `indexOf` is always quick. */
const OPENING_LENGTH = 16;

/** The offsets at which `part`, which is not empty, begins in `text`. They may overlap. */
export function* occurrences(part: string, text: string): Generator<number, void> {
  const opening = part.slice(0, OPENING_LENGTH);
  /** For each count of matched characters, how many of the last of them match the start of `part` again. */
  const fallback = new Uint32Array(part.length + 1);
  function extended(matched: number, code: number): number {
    while (matched > 0 && part.charCodeAt(matched) !== code) matched = fallback[matched]!;
    return part.charCodeAt(matched) === code ? matched + 1 : 0;
  }
  for (let i = 1; i < part.length; i++) fallback[i + 1] = extended(fallback[i]!, part.charCodeAt(i));

  for (let at = 0, matched = 0; at < text.length; at++) {
    if (matched === 0) at = text.indexOf(opening, at);
    if (at < 0) return;
    matched = extended(matched, text.charCodeAt(at));
    if (matched === part.length) yield at + 1 - matched;
  }
}

function occurs(part: string, text: string): boolean {
  return !occurrences(part, text).next().done;
}
