import type { Line, Output } from "./outputs.ts";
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
