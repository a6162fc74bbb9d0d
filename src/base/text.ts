// Cutting and matching text that may be too large to split.

/**
 * Text without its letter case, for matching. Every character keeps its offset, and I, İ, ı and i are
 * one letter, since Turkish pairs them differently from English.
 */
export function fold(text: string): string {
  // İ is the one character that grows in lower case, and Σ the one that depends on its neighbours.
  return text.replace(/[İı]/g, "i").toLowerCase().replaceAll("ς", "σ");
}

export function isLowSurrogate(code: number): boolean {
  return code >= 0xdc00 && code <= 0xdfff;
}

/** As `text.slice`, but a cut that would fall inside a character falls before it. */
export function slice(text: string, start: number, end = text.length): string {
  return text.slice(characterStart(text, start), characterStart(text, end));
}

function characterStart(text: string, offset: number): number {
  return offset > 0 && isLowSurrogate(text.charCodeAt(offset)) ? offset - 1 : offset;
}

/** A line's words, where quotes keep spaces inside one. Backslashes are left alone, for Windows' paths. */
export function splitWords(line: string): { text: string; isQuoted: boolean }[] {
  return Array.from(line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), ([word, double, single]) => {
    const quoted = double ?? single;
    return { text: quoted ?? word, isQuoted: quoted !== undefined };
  });
}

/** The lines from `offset` on, without their ends. */
export function* linesOf(text: string, offset = 0): Generator<string, void> {
  while (offset < text.length) {
    const end = lineEnd(text, offset);
    yield text.slice(offset, text[end - 1] === "\r" ? end - 1 : end);
    offset = end + 1;
  }
}

/** Where the line that holds `offset` begins. */
export function lineStart(text: string, offset: number): number {
  return offset > 0 ? text.lastIndexOf("\n", offset - 1) + 1 : 0;
}

/** Where its line feed is, or the text ends. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function countLineFeeds(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The number of the line that holds `offset`. */
export function lineNumber(text: string, offset: number): number {
  return countLineFeeds(text, 0, offset) + 1;
}

const BETWEEN_WORDS = /[\s"'`,;()<>[\]{}]/;
const MAX_WORD_LENGTH = 2000;

/**
 * The place for a cut at or before `offset`, between words. Secrets are masked only after a tool has
 * returned, and half of one would not be recognised.
 */
export function cutBefore(text: string, offset: number): number {
  if (offset >= text.length) return text.length;
  for (let at = offset; at > offset - MAX_WORD_LENGTH; at--) {
    if (at <= 0 || BETWEEN_WORDS.test(text[at - 1]!)) return Math.max(0, at);
  }
  return characterStart(text, offset);
}

/** About `width` characters of a long line, from a little before `offset`. */
export function excerpt(line: string, offset: number, width: number): string {
  if (line.length <= width) return line;
  const from = cutBefore(line, offset - Math.floor(width / 3));
  const word = cutBefore(line, Math.max(from + width, offset + Math.floor(width / 3)));
  const rest = line.slice(offset, offset + MAX_WORD_LENGTH).search(BETWEEN_WORDS);
  const to = word > offset ? word : offset + (rest < 0 ? MAX_WORD_LENGTH : rest);
  return `${from > 0 ? "…" : ""}${slice(line, from, to)}${to < line.length ? "…" : ""}`;
}

/** A string as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}
