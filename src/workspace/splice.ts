// Changes to a file's text, made on its bytes so that all the others stay as they are.
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { utf16fromString } from "@exodus/bytes/utf16.js";
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import { joinBytes } from "../base/bytes.ts";
import { countLineFeeds, cutBefore, isLowSurrogate, lineEnd, lineStart } from "../base/text.ts";
import type { TextFile } from "./text-file.ts";

/** Puts `insert` in place of the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  insert: string;
}

const CR = 13;

/** The same change, without what it would only write back at either end. */
export function narrowed(text: string, { start, end, insert }: Splice): Splice {
  const most = Math.min(end - start, insert.length);
  let [head, tail] = [0, 0];
  while (head < most && text[start + head] === insert[head]) head++;
  if (head > 0 && isLowSurrogate(insert.charCodeAt(head))) head--;
  while (head + tail < most && text[end - 1 - tail] === insert[insert.length - 1 - tail]) tail++;
  if (tail > 0 && isLowSurrogate(text.charCodeAt(end - tail))) tail--;
  return { start: start + head, end: end - tail, insert: insert.slice(head, insert.length - tail) };
}

/** `splices` are in order and do not overlap. */
export function splicedText(text: string, splices: Splice[]): string {
  const parts = splices.map(({ start, insert }, i) => text.slice(splices[i - 1]?.end ?? 0, start) + insert);
  return parts.join("") + text.slice(splices.at(-1)?.end ?? 0);
}

/** The file's bytes after `splices`. What they insert takes its encoding and its commoner line end. */
export function splicedBytes(file: TextFile, splices: Splice[]): Uint8Array<ArrayBuffer> {
  const { bytes, text } = file;
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  const isCrlf = 2 * (legacyHookDecode(bytes).length - text.length) > countLineFeeds(text);
  const encoder = new TextEncoder();
  function encode(insert: string): Uint8Array {
    const styled = isCrlf ? insert.replaceAll("\n", "\r\n") : insert;
    if (encoding === "utf-8") return encoder.encode(styled);
    return encoding === "utf-16le"
      ? utf16fromString(styled, "uint8-le")
      : utf16fromString(styled, "uint8-be");
  }

  const positionOf = bytePositions(file);
  const parts: Uint8Array[] = [];
  const encoded = new Map<string, Uint8Array>();
  let kept = 0;
  for (const { start, end, insert } of splices) {
    parts.push(bytes.subarray(kept, positionOf(start)), encoded.getOrInsertComputed(insert, encode));
    kept = positionOf(end);
  }
  return joinBytes([...parts, bytes.subarray(kept)]);
}

/** Gives where in the bytes an offset of the text is. It must be asked in rising order. */
function bytePositions({ bytes, text }: TextFile): (offset: number) => number {
  const bom = getBOMEncoding(bytes);
  const unit = bom?.startsWith("utf-16") ? 2 : 1;
  const lowByte = bom === "utf-16be" ? 1 : 0;
  let position = !bom ? 0 : unit === 2 ? 2 : 3;
  let reached = 0;
  const utf8 = new TextDecoder();

  function widthOf(code: number): number {
    if (code === 10 && bytes[position + lowByte] === CR) return 2 * unit;
    if (unit === 2 || code < 0x80) return unit;
    if (code !== 0xfffd) return code < 0x800 || code >= 0xd800 && code <= 0xdfff ? 2 : 3;
    // One U+FFFD stands for up to three bytes that are not UTF-8.
    return [3, 2].find((n) => utf8.decode(bytes.subarray(position, position + n)) === "\ufffd") ?? 1;
  }

  return (offset) => {
    while (reached < offset) position += widthOf(text.charCodeAt(reached++));
    return position;
  };
}

const CONTEXT_LINES = 3;
/** Finding the shortest diff takes time by the square of this. */
const MAX_CHANGED_LINES = 1000;
const MAX_DIFF_LENGTH = 4 * 2 ** 20;

/** A unified diff. A rewrite that changes very many lines is shown as old lines out, new lines in. */
export function unifiedDiff(file: string, before: string, after: string): string {
  let { start, end } = narrowed(before, { start: 0, end: before.length, insert: after });
  for (let i = 0; i <= CONTEXT_LINES; i++) {
    start = lineStart(before, i === 0 ? start : start - 1);
    end = Math.min(before.length, lineEnd(before, end) + 1);
  }
  const [removed, added] = [before.slice(start, end), after.slice(start, end + after.length - before.length)];
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES };
  const hunks = structuredPatch(file, file, removed, added, undefined, undefined, options)?.hunks ??
    [wholeHunk(removed, added)];
  const above = countLineFeeds(before, 0, start);
  const diff = formatPatch({
    oldFileName: file,
    newFileName: file,
    oldHeader: undefined,
    newHeader: undefined,
    hunks: hunks.map((hunk) => ({
      ...hunk,
      oldStart: hunk.oldStart + above,
      newStart: hunk.newStart + above,
    })),
  }, FILE_HEADERS_ONLY);
  if (diff.length <= MAX_DIFF_LENGTH) return diff;
  return `${diff.slice(0, cutBefore(diff, MAX_DIFF_LENGTH))}\n[The rest of this diff is too long to keep.]\n`;
}

function wholeHunk(removed: string, added: string): StructuredPatchHunk {
  const signed = (sign: string, text: string): string[] =>
    text === "" ? [] : text.replace(/\n$/, "").split("\n").map((line) => sign + line);
  const ending = (text: string): string[] => /(^|\n)$/.test(text) ? [] : ["\\ No newline at end of file"];
  const [out, into] = [signed("-", removed), signed("+", added)];
  const lines = [...out, ...ending(removed), ...into, ...ending(added)];
  return { oldStart: 1, oldLines: out.length, newStart: 1, newLines: into.length, lines };
}
