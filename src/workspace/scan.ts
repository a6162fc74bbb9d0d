// Finds the lines that match a pattern, without letting the pattern hang the program.
import { countLineFeeds, excerpt, lineEnd, lineStart } from "../base/text.ts";
import type { Pattern } from "./pattern.ts";
import { prefiltered } from "./prefilter.ts";
import { readText, readTextFile } from "./text-file.ts";
import { finishesWithin } from "./time-limit.ts";
import { type Scope, walk } from "./walk.ts";

const BATCH_CHARACTERS = 2 ** 20;
const BATCH_TIME_MS = 1000;
const MAX_SLOW_BLOCKS = 3;
const MAX_LINE_WIDTH = 300;

interface Scan {
  /** In order of file and line. */
  matches: { file: string; line: number; text: string }[];
  /** Whether any file was in scope. */
  hasFiles: boolean;
  /** The files on which the pattern took too long. */
  slow: string[];
  unread: string[];
  /** The files that may hold the pattern's accented letters in another encoding than ours. */
  foreign: string[];
}

/** Whole lines of a file. */
interface Block {
  file: string;
  text: string;
  firstLine: number;
}

/** Looks until it has `most` matches, or the pattern has proved too slow. */
export async function scan(scope: Scope, pattern: Pattern, most: number): Promise<Scan> {
  const found: Scan = { matches: [], hasFiles: false, slow: [], unread: [], foreign: [] };
  const isOver = (): boolean => found.matches.length >= most || found.slow.length >= MAX_SLOW_BLOCKS;

  for await (const batch of batchesOf(scope, pattern, found)) {
    if (!pattern.isAscii) {
      found.foreign.push(...batch.filter(({ text }) => text.includes("\ufffd")).map(({ file }) => file));
    }
    for (let next = 0; next < batch.length && !isOver();) {
      const first = next;
      finishesWithin(BATCH_TIME_MS, () => {
        for (; next < batch.length && !isOver(); next++) {
          found.matches.push(...matchesIn(batch[next]!, pattern).take(most - found.matches.length));
        }
      });
      // A block is to blame only if it had all of the time to itself.
      if (next === first) found.slow.push(batch[next++]!.file);
      await scope.yieldTurn(`searching ${batch[next - 1]!.file}`);
    }
    if (isOver()) break;
  }
  return found;
}

/** Setting a time limit costs more than searching a small file, so many share one. */
async function* batchesOf(scope: Scope, { candidates }: Pattern, found: Scan): AsyncGenerator<Block[], void> {
  let [batch, size]: [Block[], number] = [[], 0];
  const folders = walk({ ...scope, passedOver: (folder) => found.unread.push(folder) });
  for await (const files of prefiltered(folders, candidates)) {
    found.hasFiles = true;
    for (const { file, path } of files) {
      // A file that is asked for by name is not passed over for being binary.
      const text = path === scope.start ? readTextFile(path, file).text : textOrNote(path, file, found);
      for (const block of blocksOf(file, text)) {
        batch.push(block);
        if ((size += block.text.length) < BATCH_CHARACTERS) continue;
        yield batch;
        [batch, size] = [[], 0];
      }
    }
  }
  yield batch;
}

function textOrNote(path: string, file: string, { unread }: Scan): string {
  try {
    return readText(path, file) ?? "";
  } catch {
    unread.push(file);
    return "";
  }
}

function* blocksOf(file: string, text: string): Iterable<Block> {
  for (let [start, firstLine] = [0, 1]; start < text.length;) {
    const end = lineEnd(text, start + BATCH_CHARACTERS) + 1;
    yield { file, text: text.slice(start, end), firstLine };
    if (end < text.length) firstLine += countLineFeeds(text, start, end);
    start = end;
  }
}

function* matchesIn({ file, text, firstLine }: Block, pattern: Pattern): Generator<Scan["matches"][0], void> {
  const { candidates } = pattern;
  let [line, counted] = [firstLine, 0];
  candidates.lastIndex = 0;
  for (let hit; (hit = candidates.exec(text));) {
    const [start, end] = [lineStart(text, hit.index), lineEnd(text, hit.index)];
    if (start === text.length) return;
    const whole = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
    const at = whole.search(pattern.line);
    candidates.lastIndex = end + 1;
    if (at < 0) continue;
    line += countLineFeeds(text, counted, start);
    counted = start;
    yield { file, line, text: excerpt(whole, at, MAX_LINE_WIDTH) };
  }
}
