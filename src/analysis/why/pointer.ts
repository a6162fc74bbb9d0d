// Measures how strongly the words of a claim point to each line.
import type { Corpus } from "./corpus.ts";
import type { Output } from "./outputs.ts";
import { isNumeric, Searchable } from "./words.ts";

/** Stems, each with how much it matters to the claim, up to 1. */
export type Terms = Map<string, number>;

/** What a word counts for when it is not on the line itself, by the distance down to the line. */
const NEARBY: [distance: number, share: number][] = [[1, 0.35], [2, 0.3], [3, 0.25], [-1, 0.2]];
/** In an output's first line, which may be a table's heading, or in the path or command. */
const IN_HEADING = 0.35;
const IN_SAME_OUTPUT = 0.15;
/** Keeps the weights of words sensible where there are only a few lines to count in. */
const IMAGINED_LINES = 20;

export class Pointer {
  /** For each line, the share of the claim's words that are on it, with rare words counting for more. */
  readonly on: Float32Array;
  /** The same, with some credit for the words around the line. */
  readonly around: Float32Array;
  /** The weight of each stem. They add up to 1. */
  readonly weights: Terms;

  constructor(readonly corpus: Corpus, terms: Terms) {
    const { length } = corpus.lines;
    const rarity = (stem: string): number =>
      Math.log(1 + (length + IMAGINED_LINES) / Math.max(1, corpus.withWord(stem).length));
    const total = [...terms].reduce((sum, [stem, weight]) => sum + weight * rarity(stem), 0);
    this.weights = new Map([...terms].map(([stem, weight]) => [stem, weight * rarity(stem) / total]));
    this.on = new Float32Array(length);
    this.around = new Float32Array(length);
    for (const [stem, weight] of this.weights) {
      for (const index of corpus.withWord(stem)) this.on[index] = this.onLine(index) + weight;
      this.#spread(stem).forEach((share, index) => this.around[index] = this.score(index) + share * weight);
    }
  }

  onLine(index: number): number {
    return this.on[index] ?? 0;
  }

  score(index: number): number {
    return this.around[index] ?? 0;
  }

  /** The score of several lines taken as one. */
  scoreOfAll(indexes: number[]): number {
    let total = 0;
    for (const [stem, weight] of this.weights) {
      const shares = this.#spread(stem);
      total += weight * indexes.reduce((most, index) => Math.max(most, shares[index] ?? 0), 0);
    }
    return total;
  }

  /** The lines of each of the `count` outputs that have the best lines. */
  bestOutputs(count: number): number[][] {
    let end = 0;
    const ranges = this.corpus.outputs.map(({ lines: { length } }) => {
      const scores = this.around.subarray(end, end += length);
      return { start: end - length, length, best: scores.reduce((a, b) => Math.max(a, b), 0) };
    });
    return ranges.filter(({ best }) => best > 0).reverse().sort((a, b) => b.best - a.best).slice(0, count)
      .map(({ start, length }) => Array.from({ length }, (_, i) => start + i));
  }

  /** Whether a word of the claim, and not just a number, is on the line, close to it or in its heading. */
  touches(index: number): boolean {
    return [...this.weights.keys()].some((stem) =>
      !isNumeric(stem) && (this.#spread(stem)[index] ?? 0) > IN_SAME_OUTPUT + 0.01
    );
  }

  /** The `count` lines with the best scores, of those that have a word of the claim. Later lines win ties. */
  best(count: number): number[] {
    const best: number[] = [];
    this.on.forEach((share, index) => {
      if (share === 0 || best.length === count && this.score(index) < this.score(best.at(-1) ?? 0)) return;
      const place = best.findIndex((other) => this.score(other) <= this.score(index));
      best.splice(place < 0 ? best.length : place, 0, index);
      best.length = Math.min(best.length, count);
    });
    return best;
  }

  readonly #spreads = new Map<string, Float32Array>();

  /** How much of a word each line has. */
  #spread(stem: string): Float32Array {
    return this.#spreads.getOrInsertComputed(stem, () => spread(this.corpus, stem));
  }
}

function spread(corpus: Corpus, stem: string): Float32Array {
  const { lines, outputs } = corpus;
  const shares = new Float32Array(lines.length);
  const holders = corpus.withWord(stem);
  const firstHolder = new Map<Output | undefined, number>();
  for (const index of holders) firstHolder.getOrInsert(lines[index]?.output, index);

  let start = 0;
  for (const output of outputs) {
    const first = firstHolder.get(output);
    const isHeading = first === start || new Searchable(output.subject).find(stem) >= 0;
    const share = isHeading ? IN_HEADING : first === undefined ? 0 : IN_SAME_OUTPUT;
    shares.fill(share, start, start += output.lines.length);
  }
  for (const index of holders) {
    shares[index] = 1;
    for (const [distance, share] of NEARBY) {
      const [here, there] = [lines[index], lines[index + distance]];
      if (there?.output !== here?.output || there?.file !== here?.file) continue;
      shares[index + distance] = Math.max(shares[index + distance] ?? 0, share);
    }
  }
  return shares;
}
