// Words are compared by how they begin, which serves for English endings and Turkish suffixes alike.
import { fold } from "../../base/text.ts";
import type { Span } from "./claim.ts";
import { STOP_WORDS } from "./lexicon.ts";

const STEM_LENGTH = 5;
/** A shorter stem must be a whole word, but for an English ending. */
const MIN_PREFIX_LENGTH = 4;

/** For a character class. Ranges, because `\p{L}` takes milliseconds to compile. */
export const LETTERS = "A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u1fff\\u3040-\\ud7ff";

const WORD = new RegExp(`\\b[A-Za-z]\\d\\b|[${LETTERS}]+(?:['’][${LETTERS}]+)?|\\d+(?:[.,]\\d+)*`, "g");
const LETTER = new RegExp(`[${LETTERS}]`);

/** Text without letter case or Turkish accents, which people often leave off. Offsets stay the same. */
export function plain(text: string): string {
  return fold(text).replace(/[çğöşüâîû]/g, (letter) => "cgosuaiu".charAt("çğöşüâîû".indexOf(letter)));
}

export function isTurkish(text: string): boolean {
  return /[ğışİ]/.test(text);
}

export interface Word extends Span {
  stem: string;
}

/** The words and numbers that carry meaning. A name such as `maxRetries` is two words. */
export function wordsIn(text: string): Word[] {
  return [...text.matchAll(WORD)].flatMap((match) => {
    let end = match.index;
    return match[0].replace(/['’].*/, "").split(/(?<=[a-z])(?=[A-Z])/).flatMap((part) => {
      const [start, word] = [end, plain(part)];
      end += part.length;
      return word.length < 2 || STOP_WORDS.includes(` ${word} `) ? [] : [{ start, end, stem: stemOf(word) }];
    });
  });
}

export function isNumeric(stem: string): boolean {
  return /^\d/.test(stem);
}

function stemOf(word: string): string {
  if (isNumeric(word)) return word;
  return word.replace(/(?<=.{3})(?:ies|ied|ing|ed|es|e|y)$|(?<=.[^s])s$/, "").slice(0, STEM_LENGTH);
}

/** A text that is searched for words. */
export class Searchable {
  readonly #plain: string;

  constructor(private text: string) {
    this.#plain = plain(text);
  }

  /** Where the next word with this stem begins, or -1. */
  find(stem: string, from = 0): number {
    const isWord = isNumeric(stem) ? this.#isNumberAt : this.#isWordAt;
    let at = this.#plain.indexOf(stem, from);
    while (at >= 0 && !isWord.call(this, at, at + stem.length)) at = this.#plain.indexOf(stem, at + 1);
    return at;
  }

  #isNumberAt(start: number, end: number): boolean {
    return !/\d/.test(this.text.charAt(start - 1) + this.text.charAt(end));
  }

  #isWordAt(start: number, end: number): boolean {
    if (!this.#isEdge(start)) return false;
    if (end - start >= MIN_PREFIX_LENGTH || this.#isEdge(end)) return true;
    const ending = /^(?:ies|ied|ing|e[sd]?|s|y|l[ae]r.*|[dt][ae]n?|[iu]n?)/.exec(
      this.#plain.slice(end, end + 5),
    );
    return ending !== null && (ending[0].length === 5 || this.#isEdge(end + ending[0].length));
  }

  #isEdge(at: number): boolean {
    const [before, after] = [this.text.charAt(at - 1), this.text.charAt(at)];
    return !LETTER.test(before) || !LETTER.test(after) || /[a-z][A-Z]/.test(before + after);
  }
}

export function hasAnyWord(text: string, stems: string[]): boolean {
  const searchable = new Searchable(text);
  return stems.some((stem) => searchable.find(stem) >= 0);
}

/** The words of `text` that have one of these stems. */
export function matchingWords(text: string, stems: string[]): Span[] {
  const searchable = new Searchable(text);
  const starts = new Set(stems.map((stem) => searchable.find(stem)));
  return wordsIn(text).filter(({ start }) => starts.has(start)).map(({ start, end }) => ({ start, end }));
}
