import type { Span } from "./claim.ts";
import { isAmount } from "./numbers.ts";
import { figuresOn, type Line, type Output, withFieldsApart } from "./outputs.ts";
import { Searchable } from "./words.ts";

interface Joined {
  outputs: Output[];
  lines: Line[];
  text: string;
  /** Where each line ends in `text`. */
  ends: number[];
}

/** The lines of many outputs, searched as one text. Nothing is read until it is needed. */
export class Corpus {
  /** Kept by `Pointer`, by stem. */
  readonly nearness = new Map<string, Uint8Array>();
  #joined: Joined | undefined;
  #searchable: Searchable | undefined;
  readonly #linesByStem = new Map<string, number[]>();
  readonly #linesByPattern = new Map<string, number[]>();

  constructor(private read: () => Output[]) {}

  get outputs(): Output[] {
    return this.#join().outputs;
  }

  /** In the order of `outputs`. The other methods give indexes into this. */
  get lines(): Line[] {
    return this.#join().lines;
  }

  withWord(stem: string): number[] {
    return this.#linesByStem.getOrInsertComputed(stem, () => {
      const searchable = this.#searchable ??= new Searchable(this.#join().text);
      return [...this.#linesWhere((from) => searchable.find(stem, from))];
    });
  }

  /** `pattern` has the `g` flag. */
  matching(pattern: RegExp): Generator<number> {
    const { text } = this.#join();
    return this.#linesWhere((from) => {
      pattern.lastIndex = from;
      return pattern.test(text) ? pattern.lastIndex - 1 : -1;
    });
  }

  /** The same, kept for the next claim, since many numbers begin alike. */
  allMatching(pattern: RegExp): number[] {
    return this.#linesByPattern.getOrInsertComputed(pattern.source, () => [...this.matching(pattern)]);
  }

  *#linesWhere(find: (from: number) => number): Generator<number> {
    const { ends } = this.#join();
    for (let index = 0, at = find(0); at >= 0; at = find((ends[index] ?? at) + 1)) {
      while ((ends[index] ?? Infinity) < at) index++;
      yield index;
    }
  }

  #join(): Joined {
    if (this.#joined) return this.#joined;
    const outputs = this.read();
    const lines = outputs.flatMap((output) => output.lines);
    let end = -1;
    const ends = lines.map(({ text }) => end += text.length + 1);
    return this.#joined = { outputs, lines, ends, text: lines.map(({ text }) => text).join("\n") };
  }
}

// A number's label is the key before it, or the headings of its column.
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
