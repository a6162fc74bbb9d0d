// Measures how strongly the words of a claim point to each line.
import type { Corpus } from "./corpus.ts";
import type { Line } from "./outputs.ts";
import { hasAnyWord, isNumeric, Searchable } from "./words.ts";

/** Stems, each with how much it matters to the claim, up to 1. */
export type Terms = Map<string, number>;

/** Keeps the weights of words sensible where there are only a few lines to count in. */
const IMAGINED_LINES = 20;
const MAX_BEST_LINES = 48;

export class Pointer {
  /** The weight of each stem, with rare ones counting for more. They add up to 1. */
  readonly weights: Terms;
  readonly #terms: { stem: string; weight: number; nearness: Uint8Array }[];
  readonly #on: Float32Array;
  readonly #around: Float32Array;
  #best: number[] | undefined;

  constructor(readonly corpus: Corpus, terms: Terms) {
    const { length } = corpus.lines;
    const rarity = (stem: string): number =>
      Math.log(1 + (length + IMAGINED_LINES) / Math.max(1, corpus.withWord(stem).length));
    const total = [...terms].reduce((sum, [stem, weight]) => sum + weight * rarity(stem), 0);
    this.weights = new Map([...terms].map(([stem, weight]) => [stem, weight * rarity(stem) / total]));
    this.#terms = [...this.weights].map(([stem, weight]) => ({
      stem,
      weight,
      nearness: corpus.nearness.getOrInsertComputed(stem, () => nearnessTo(stem, corpus)),
    }));
    this.#on = new Float32Array(length);
    this.#around = new Float32Array(length);
    for (const { weight, nearness } of this.#terms) addWord(this.#on, this.#around, nearness, weight);
  }

  /** The share of the claim's words that are on a line. */
  onLine(index: number): number {
    return this.#on[index] ?? 0;
  }

  /** The same, with some credit for the words around the line. */
  score(index: number): number {
    return this.#around[index] ?? 0;
  }

  /** The score of several lines taken as one. */
  scoreOfAll(indexes: number[]): number {
    let total = 0;
    for (const { weight, nearness } of this.#terms) {
      total += weight * indexes.reduce((most, index) => Math.max(most, nearness[index] ?? 0), 0);
    }
    return total / ON_LINE;
  }

  /** The share of the claim's words that are in some text. */
  scoreOfText(text: string): number {
    const searchable = new Searchable(text);
    return this.#terms.reduce((sum, { stem, weight }) => searchable.find(stem) < 0 ? sum : sum + weight, 0);
  }

  /** The stems of the claim that are on a line. */
  stemsOn(index: number): string[] {
    return this.#terms.filter(({ nearness }) => nearness[index] === ON_LINE).map(({ stem }) => stem);
  }

  /** Those, and the ones on the lines that it is indented under. */
  stemsOver(index: number): string[] {
    return this.#terms.filter(({ nearness }) => (nearness[index] ?? 0) >= UNDER).map(({ stem }) => stem);
  }

  /** Whether a word of the claim, and not just a number, is on the line, close to it or in its heading. */
  touches(index: number): boolean {
    return this.#terms.some(({ stem, nearness }) =>
      !isNumeric(stem) && (nearness[index] ?? 0) > IN_SAME_OUTPUT
    );
  }

  /** The lines with the best scores, of those that have a word of the claim. */
  get best(): number[] {
    return this.#best ??= this.bestOf(positives(this.#on), MAX_BEST_LINES);
  }

  /** The best `count` of some lines, which are in order. Later lines win ties. */
  bestOf(indexes: ArrayLike<number>, count: number): number[] {
    const scores = this.#around;
    const best: number[] = [];
    let least = -1;
    for (let i = indexes.length - 1; i >= 0; i--) {
      const index = indexes[i] ?? 0;
      if ((scores[index] ?? 0) <= least) continue;
      best.splice(this.#placeAmong(best, index), 0, index);
      if (best.length > count) best.pop();
      if (best.length === count) least = this.score(best.at(-1) ?? 0);
    }
    return best;
  }

  #placeAmong(best: number[], index: number): number {
    return best.findLastIndex((other) => this.score(other) >= this.score(index)) + 1;
  }

  /** The lines of each of the `count` outputs that have the best lines. Later outputs win ties. */
  bestOutputs(count: number, { orLatest = false } = {}): number[][] {
    let end = 0;
    const ranges = this.corpus.outputs.map(({ lines: { length } }) => ({
      start: end,
      length,
      best: largest(this.#around.subarray(end, end += length)),
    }));
    return ranges.filter(({ best }) => orLatest || best > 0).reverse().sort((a, b) => b.best - a.best).slice(
      0,
      count,
    )
      .map(({ start, length }) => Array.from({ length }, (_, i) => start + i));
  }
}

// These run over every line for every claim, and counting loops are several times as fast as callbacks.
function addWord(on: Float32Array, around: Float32Array, nearness: Uint8Array, weight: number): void {
  const unit = weight / ON_LINE;
  for (let i = 0; i < nearness.length; i++) {
    const share = nearness[i] ?? 0;
    around[i] = (around[i] ?? 0) + share * unit;
    if (share === ON_LINE) on[i] = (on[i] ?? 0) + weight;
  }
}

function positives(scores: Float32Array): Uint32Array {
  const indexes = new Uint32Array(scores.length);
  let count = 0;
  for (let i = 0; i < scores.length; i++) if (scores[i]) indexes[count++] = i;
  return indexes.subarray(0, count);
}

function largest(scores: Float32Array): number {
  let most = 0;
  for (let i = 0; i < scores.length; i++) most = Math.max(most, scores[i] ?? 0);
  return most;
}

const ON_LINE = 100;
/** Indented under the word's line, as in YAML, JSON, code and lists. */
const UNDER = 45;
/** A block that is longer than this has subjects of its own. */
const MAX_BLOCK_LENGTH = 12;
/** By the distance from the word down to the line. */
const NEARBY: [distance: number, nearness: number][] = [[1, 35], [2, 30], [3, 25], [-1, 20]];
/** In an output's first line, which may be a table's heading, or in the path or command. */
const IN_HEADING = 35;
const IN_SAME_OUTPUT = 15;

/** For each line of the corpus. */
function nearnessTo(stem: string, corpus: Corpus): Uint8Array {
  const { lines, outputs } = corpus;
  const nearness = new Uint8Array(lines.length);
  const holders = corpus.withWord(stem);
  let [start, next] = [0, 0];
  for (const output of outputs) {
    const end = start + output.lines.length;
    while ((holders[next] ?? Infinity) < start) next++;
    const first = holders[next] ?? Infinity;
    const isHeading = first === start || hasAnyWord(output.subject, [stem]);
    nearness.fill(isHeading ? IN_HEADING : first < end ? IN_SAME_OUTPUT : 0, start, start = end);
  }
  for (const [distance, share] of NEARBY) {
    for (const index of holders) {
      const here = lines[index], there = lines[index + distance];
      if (there?.output !== here?.output || there?.file !== here?.file) continue;
      nearness[index + distance] = Math.max(nearness[index + distance] ?? 0, share);
    }
  }
  for (const index of holders) nearness.fill(UNDER, index, endOfBlock(lines, index));
  for (const index of holders) nearness[index] = ON_LINE;
  return nearness;
}

/** Just past the lines that are indented under line `index`. */
function endOfBlock(lines: Line[], index: number): number {
  const { output, indent = 0 } = lines[index] ?? {};
  let end = index + 1;
  while (
    end <= index + MAX_BLOCK_LENGTH && lines[end]?.output === output && (lines[end]?.indent ?? 0) > indent
  ) end++;
  return end;
}
