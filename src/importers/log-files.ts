// Reading log files, which may be large, torn or still growing.
import { joinBytes } from "../base/bytes.ts";
import { attempt, Failed } from "../base/errors.ts";
import { join } from "../base/path.ts";
import { isWithin } from "../workspace/paths.ts";
import type { LogFile } from "./transcript.ts";
import { type Fields, parseFields, string } from "./values.ts";

const FIRST_CHUNK_BYTES = 4096;
const MAX_CHUNK_BYTES = 2 ** 20;
/** How much of a line a pattern for skipping it gets to see. */
const LINE_START_BYTES = 160;
const LINE_FEED = 10;

const decoder = new TextDecoder();

/** A file's bytes, in chunks that start small, since most callers want only its beginning. */
function* chunksOf(path: string): Generator<Uint8Array, void> {
  if (path.endsWith(".zst")) {
    const compressed = Deno.readFileSync(path);
    const bytes = attempt(() => process.getBuiltinModule("node:zlib").zstdDecompressSync(compressed));
    if (!bytes) throw new Failed("PARSE_ERROR", "it cannot be decompressed.");
    yield bytes;
    return;
  }
  using file = Deno.openSync(path);
  for (let size = FIRST_CHUNK_BYTES;; size = Math.min(size * 4, MAX_CHUNK_BYTES)) {
    const chunk = new Uint8Array(size);
    const length = file.readSync(chunk);
    if (!length) return;
    yield chunk.subarray(0, length);
  }
}

function* linesOf(path: string): Generator<Uint8Array, void> {
  let begun: Uint8Array[] = [];
  for (const chunk of chunksOf(path)) {
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      const line = chunk.subarray(start, end);
      yield begun.length > 0 ? joinBytes([...begun, line]) : line;
      begun = [];
    }
    begun.push(chunk.subarray(start));
  }
  yield joinBytes(begun);
}

/** The records of a file of JSON lines, but for those whose start `skipped` matches. A damaged one is empty. */
export function* recordsOf(path: string, skipped?: RegExp): Generator<Fields, void> {
  for (const line of linesOf(path)) {
    if (line.length === 0 || skipped?.test(decoder.decode(line.subarray(0, LINE_START_BYTES)))) continue;
    yield parseFields(decoder.decode(line));
  }
}

/** A file's beginning at growing lengths, up to a few megabytes. */
export function* headsOf(path: string): Generator<string, void> {
  let head = "";
  for (const chunk of chunksOf(path)) {
    yield head += decoder.decode(chunk.subarray(0, MAX_CHUNK_BYTES));
    if (head.length > 4 * MAX_CHUNK_BYTES) return;
  }
}

/** A log's text up to its first `cwd` at least, where that is `root` or a folder beneath it. */
export function headIfStartedIn(root: string, path: string): string | undefined {
  for (const head of headsOf(path)) {
    const field = /"cwd"\s*:\s*"[^"\\]*(?:\\.[^"\\]*)*"/.exec(head)?.[0];
    const folder = field && string(parseFields(`{${field}}`).cwd);
    if (folder) return isWithin(root, folder) ? head : undefined;
  }
}

/** A small file of JSON. Empty where it is missing or damaged. */
export function readFields(path: string): Fields {
  return parseFields(attempt(() => decoder.decode(Deno.readFileSync(path))) ?? "");
}

/** Empty where there is no such folder. */
export function namesIn(folder: string): string[] {
  return attempt(() => Array.from(Deno.readDirSync(folder), ({ name }) => name)) ?? [];
}

export function logFile(path: string): LogFile | undefined {
  const entry = attempt(() => Deno.statSync(path));
  return entry?.isFile && entry.size > 0 ? { path, modifiedAt: entry.mtime?.getTime() ?? 0 } : undefined;
}

export function logsIn(folder: string, name: RegExp): LogFile[] {
  return namesIn(folder).flatMap((each) => name.test(each) && logFile(join(folder, each)) || []);
}
