import type { Source } from "../record/tool-step.ts";
import type { Caller } from "./tool.ts";

/** What a member knows of a file. */
interface Known {
  /** As the member last read or changed it. Absent where it has done neither. */
  hash?: string;
  /** The first line that it has not been shown. Absent where it knows them all. */
  unread?: number;
}

export function knownOf(file: string, seen: Caller["seen"]): Known {
  let hash: string | undefined;
  let pages: Source[] = [];
  for (const { name, source } of seen) {
    if (source?.file !== file) continue;
    // An edit shows nothing new, and moves the lines of the pages that were read.
    if (name === "edit_file") pages = firstUnread(pages) ? [] : pages;
    else if (source.hash === hash) pages.push(source);
    else pages = [source];
    hash = source.hash;
  }
  return { hash, unread: firstUnread(pages) };
}

function firstUnread(pages: Source[]): number | undefined {
  let next = 1;
  for (const { line = 1, part } of pages.toSorted((a, b) => (a.line ?? 1) - (b.line ?? 1))) {
    if (!part) return undefined;
    if (line <= next) next = Math.max(next, line + part.lines);
    if (next > part.of) return undefined;
  }
  return next;
}
