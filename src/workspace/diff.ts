import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import { countLineFeeds, cutBefore, lineEnd, lineStart } from "../base/text.ts";
import { narrowed } from "./splice.ts";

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
