// In "src/app.ts:42" or "on line 42" the number is a line's own, not one that stands on it.
import { found, type Span, type Support, UNCHECKED, unsupported } from "./claim.ts";
import { type Evidence, indexOfWhole } from "./evidence.ts";
import { isSameFile } from "./explain-change.ts";
import { LINE_AFTER, LINE_BEFORE } from "./lexicon.ts";
import type { Figure } from "./numbers.ts";
import { cite, isCode, type Line } from "./outputs.ts";
import type { Terms } from "./pointer.ts";
import { FILE, type Sentence } from "./statements.ts";
import { matchingWords, plain, wordsIn } from "./words.ts";

/** So many of the latest outputs that show the file are read. */
const MAX_PASSAGES = 12;

export function isLineReference({ text }: Sentence, { start, end }: Span): boolean {
  return LINE_BEFORE.test(plain(text.slice(Math.max(0, start - 40), start))) ||
    LINE_AFTER.test(plain(text.slice(end, end + 20)));
}

export function explainLine(
  figure: Figure,
  { text }: Sentence,
  terms: Terms,
  isAsked: boolean,
  evidence: Evidence,
): Support {
  const names = [...text.matchAll(FILE)];
  const name = (names.findLast(({ index }) => index < figure.start) ?? names[0])?.[0];
  const base = name?.slice(name.lastIndexOf("/") + 1) ?? "";
  const lines = evidence.passages
    .filter(({ role, call: { step }, text }) =>
      role !== "not_shown" &&
      (step.action.subject.includes(base) || !isCode(step.source ?? {}) && text.includes(base))
    )
    .slice(-MAX_PASSAGES).flatMap((passage) => evidence.read(passage).lines);
  const inFile = lines.filter(({ file, line }) =>
    line && file?.endsWith(base) && (!name || isSameFile(file, name))
  );
  const ofName = wordsIn(name ?? "").map(({ stem }) => stem);
  const stems = [...terms.keys()].filter((stem) => !ofName.includes(stem) && !/^(?:lin|satir)/.test(stem));
  const source = (line: Line) => cite(line, matchingWords(line.text, stems));
  const shared = (line?: Line): number => line ? source(line).marks.length : 0;

  const numbered = inFile.flatMap((line, i) =>
    line.line === Number(figure.text)
      ? { line, near: Math.max(...[i - 1, i, i + 1].map((at) => shared(inFile[at]))) }
      : []
  ).reverse().sort((a, b) => shared(b.line) - shared(a.line) || b.near - a.near);
  const [best] = numbered;
  if (best && (best.near > 0 || name && stems.length === 0)) return found(source(best.line));
  // A stack trace, a compiler or an edit's result may give the place in so many words.
  const told = name &&
    lines.findLast((line) =>
      (line.text.includes(base) || line.output.subject.includes(base) && /\bline/.test(line.text)) &&
      indexOfWhole(line.text, figure.text) >= 0
    );
  if (told) return found(source(told));
  const meant = inFile.reduce<Line | undefined>(
    (most, line) => shared(line) >= Math.max(1, shared(most)) ? line : most,
    undefined,
  );
  // What a range is said to hold may be anywhere in it.
  const isOfRange = /\d(?: ?[-–] ?| to )$/.test(text.slice(0, figure.start)) ||
    /^[-–]\d/.test(text.slice(figure.end));
  if (best && name && (!meant || isOfRange)) return found(source(best.line));
  // Lines move when a file is edited, and may be counted in output that does not number them.
  const isSure = name && inFile.length > 0 &&
    inFile.every(({ output, sign }) => !output.isOutdated && !sign) && (!best || shared(meant) > 1);
  return isAsked || isSure
    ? unsupported(best ? undefined : "no such line was shown", meant && source(meant))
    : UNCHECKED;
}
