export type Span = [start: number, end: number];

/** How many characters the rolling hash holds, at four bits each. */
const WINDOW = 7;

const rolled = (hash: number, code: number): number => (hash << 4 ^ code) & 0xfffffff;

/** Strings to look for in a text, in a time that does not grow with their number. */
export class StringSet {
  readonly #strings = new Set<string>();
  readonly #lengths = new Set<number>();
  /** The lengths of the strings, by the hash of how they begin. */
  readonly #openings = new Map<number, number[]>();

  get size(): number {
    return this.#strings.size;
  }

  add(string: string): void {
    this.#strings.add(string);
    this.#lengths.add(string.length);
    let hash = 0;
    for (let i = 0; i < WINDOW; i++) hash = rolled(hash, string.charCodeAt(i));
    const lengths = this.#openings.getOrInsert(hash, []);
    if (!lengths.includes(string.length)) lengths.push(string.length);
  }

  startingAt(text: string, at: number, lengths: Iterable<number> = this.#lengths): string[] {
    return Array.from(lengths, (length) => text.slice(at, at + length)).filter((each) =>
      this.#strings.has(each)
    );
  }

  /** Where those of seven characters or more occur. Occurrences that overlap make one span. */
  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let end = 0, hash = 0; end < text.length && this.size > 0;) {
      hash = rolled(hash, text.charCodeAt(end++));
      const lengths = this.#openings.get(hash);
      const at = end - WINDOW;
      if (!lengths || at < 0) continue;
      for (const { length } of this.startingAt(text, at, lengths)) {
        const last = spans.at(-1);
        if (last && at <= last[1]) last[1] = Math.max(last[1], at + length);
        else spans.push([at, at + length]);
      }
    }
    return spans;
  }
}
