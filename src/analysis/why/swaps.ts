// "The database is MySQL" has most of the words of "The database is PostgreSQL", but not the one that matters.
import { overlaps, type Span, spanOf } from "./claim.ts";
import { figuresIn } from "./numbers.ts";
import type { Line } from "./outputs.ts";
import { hasAnyWord, isNumeric, LETTERS, plain, wordsIn } from "./words.ts";

/** A sentence with no more terms than this stands or falls with each name in it. A longer one says more. */
const SHORT_SENTENCE = 5;
const TERM = new RegExp(
  `[\\w-]{2,}(?:\\.[a-z][\\w-]*)+|[a-z]+(?:-[a-z]+)+-\\d+|[${LETTERS}][${LETTERS}\\w]*`,
  "g",
);
const COMPOUND = /[a-z][A-Z]|[_.-]/;
/** These only join a thing to its value. */
const JOINING = /^(?:set|called|named|uses?)$/;
const BEFORE_A_VALUE = /(?:\b(?:is|are|was|were|to|in|on|as|at|by|with|every|called|named|uses?)|:) \W*$/;

/** A word, or a whole name such as `MySQL`, `test_login` or `add.js`. */
interface Term extends Span {
  text: string;
  stems: string[];
}

/** Whether a sentence names something that its sources, best first, do not, or has another value than they. */
export function swapsAWord(sentence: string, sources: Line[]): boolean {
  const terms = termsIn(sentence);
  if (sources[0] && takesPlaceOfAnother(sentence, terms, sources[0].text)) return true;
  const names = terms.filter((term) => isName(sentence, term));
  const length = terms.length + figuresIn(sentence).length;
  if (length > SHORT_SENTENCE || names.length === 0) return false;
  const seen = [...new Set(sources.map(({ output }) => output))]
    .flatMap(({ subject, lines }) => [subject, ...lines.map(({ text }) => text)])
    .concat(sources.map(({ file = "" }) => file)).join("\n");
  return names.some((name) => !isIn(seen, name));
}

function termsIn(text: string): Term[] {
  const words = wordsIn(text).filter(({ stem }) => !isNumeric(stem));
  return [...text.matchAll(TERM)].map((match) => {
    const span = spanOf(match);
    return {
      ...span,
      text: match[0],
      stems: words.filter((word) => overlaps(word, span)).map(({ stem }) => stem),
    };
  }).filter(({ text, stems }) => stems.length > 0 && !JOINING.test(text));
}

function isIn(text: string, term: Term): boolean {
  const joined = (some: string): string => plain(some).replace(/[ _-]/g, "");
  return COMPOUND.test(term.text) ? joined(text).includes(joined(term.text)) : hasAnyWord(text, term.stems);
}

/** It has a capital that no sentence calls for, or is code, or fills a cell of a table. */
function isName(sentence: string, { text, start, end }: Term): boolean {
  const [before, after] = [sentence.slice(0, start), sentence.slice(end)];
  const isFirst = /(?:^|[.:|])\W*$/.test(before);
  return COMPOUND.test(text) || /[A-Z]/.test(isFirst ? text.slice(1) : text) ||
    before.endsWith("`") || after.startsWith("`") || /\| *$/.test(before) && /^ *\|/.test(after);
}

/** The line has all the terms but the subject, the value or a name, and has one of its own in that place. */
function takesPlaceOfAnother(sentence: string, terms: Term[], line: string): boolean {
  const [odd, ...others] = terms.filter((term) => !isIn(line, term));
  if (!odd || others.length > 0) return false;
  const theirs = termsIn(line);
  const at = terms.indexOf(odd);
  const isSame = (a?: Term, b?: Term): boolean => Boolean(a && b && isIn(a.text, b));
  const isRival = (term?: Term): boolean => term !== undefined && !isIn(sentence, term);
  if (at === 0) {
    const isSubject = /^[-* `]*[A-Z]/.test(line) && (odd.start === 0 || isName(sentence, odd));
    return isSubject && isRival(theirs[0]) && isSame(theirs[1], terms[1]);
  }
  const isValue = at === terms.length - 1 && BEFORE_A_VALUE.test(sentence.slice(0, odd.start));
  return (isValue || isName(sentence, odd)) &&
    theirs.some((term, i) =>
      isRival(term) && isSame(theirs[i - 1], terms[at - 1]) &&
      (i === theirs.length - 1 || isName(sentence, odd) && isName(line, term))
    );
}
