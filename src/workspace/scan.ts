// Finds the lines that match a pattern, without letting the pattern hang the program.
import { failureOf } from "../record/failure.ts";
import { countLineFeeds, excerpt, lineEnd, lineStart } from "./lines.ts";
import type { Pattern } from "./pattern.ts";
import { readText } from "./text-file.ts";
import { finishesWithin } from "./time-limit.ts";
import { type Scope, walk } from "./walk.ts";

const BATCH_CHARACTERS = 2 ** 20;
const BATCH_TIME_MS = 1000;
const WIDEST_LINE = 300;

export type Finding =
  | { kind: "match"; file: string; line: number; text: string }
  /** The pattern took too long on this file. */
  | { kind: "slow"; file: string }
  | { kind: "unread"; file: string };

/** Whole lines of a file. */
interface Block {
  file: string;
  text: string;
  firstLine: number;
}

/** The findings in order of file and line, no more than `most` matches from one batch of text. */
export async function* scan(scope: Scope, pattern: Pattern, most: number): AsyncGenerator<Finding, void> {
  let [batch, size]: [Block[], number] = [[], 0];
  for await (const files of walk(scope)) {
    for (const { file, path } of files) {
      let text: string;
      try {
        text = readText(path, file) ?? "";
      } catch (error) {
        if (failureOf(error).code !== "NOT_FOUND") yield { kind: "unread", file };
        continue;
      }
      for (const block of blocksOf(file, text)) {
        batch.push(block);
        if ((size += block.text.length) < BATCH_CHARACTERS) continue;
        yield* scanBatch(batch, pattern, most);
        [batch, size] = [[], 0];
        await scope.pace(`searching ${file}`);
      }
    }
  }
  yield* scanBatch(batch, pattern, most);
}

function* blocksOf(file: string, text: string): Iterable<Block> {
  for (let [start, firstLine] = [0, 1]; start < text.length;) {
    const end = lineEnd(text, start + BATCH_CHARACTERS) + 1;
    yield { file, text: text.slice(start, end), firstLine };
    if (end < text.length) firstLine += countLineFeeds(text, start, end);
    start = end;
  }
}

function* scanBatch(blocks: Block[], pattern: Pattern, most: number): Iterable<Finding> {
  for (let next = 0; next < blocks.length && most > 0;) {
    const found: Finding[] = [];
    const finished = finishesWithin(BATCH_TIME_MS, () => {
      for (; next < blocks.length; next++) scanBlock(blocks[next]!, pattern, found, most);
    });
    yield* found;
    if (!finished && blocks[next]) yield { kind: "slow", file: blocks[next++]!.file };
  }
}

function scanBlock({ file, text, firstLine }: Block, pattern: Pattern, found: Finding[], most: number): void {
  const { candidates } = pattern;
  let [line, counted] = [firstLine, 0];
  candidates.lastIndex = 0;
  for (let hit; found.length < most && (hit = candidates.exec(text));) {
    const [start, end] = [lineStart(text, hit.index), lineEnd(text, hit.index)];
    if (start === text.length) return;
    const whole = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
    const at = whole.search(pattern.line);
    candidates.lastIndex = end + 1;
    if (at < 0) continue;
    line += countLineFeeds(text, counted, start);
    counted = start;
    found.push({ kind: "match", file, line, text: excerpt(whole, at, WIDEST_LINE) });
  }
}
