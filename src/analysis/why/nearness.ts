// How near each line is to a word, in percent.
import type { Corpus } from "./corpus.ts";
import type { Line } from "./outputs.ts";
import { hasAnyWord } from "./words.ts";

export const ON_LINE = 100;
/** Indented under the word's line, as in YAML, JSON, code and lists. */
export const UNDER = 45;
/** A block that is longer than this has subjects of its own. */
const MAX_BLOCK_LENGTH = 12;
/** By the distance from the word down to the line. */
const NEARBY: [distance: number, nearness: number][] = [[1, 35], [2, 30], [3, 25], [-1, 20]];
/** In an output's first line, which may be a table's heading, or in the path or command. */
const IN_HEADING = 35;
export const IN_SAME_OUTPUT = 15;

/** For each line of the corpus. */
export function nearnessTo(stem: string, corpus: Corpus): Uint8Array {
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
