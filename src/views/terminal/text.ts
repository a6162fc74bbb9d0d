import { eastAsianWidth } from "get-east-asian-width";
import { slice } from "../../base/text.ts";
import { plural } from "../format.ts";
import type { Style } from "./style.ts";

// Control codes but for tab and newline, and the marks that reorder text on the screen.
// deno-lint-ignore no-control-regex
const ACTIVE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Recorded text with every code that a terminal would obey spelled out instead. */
export function inert(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(ACTIVE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

function columnsOfCharacter(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x300) return 1;
  return /[\p{Mn}\p{Me}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(code);
}

/** How many columns inert text on one line takes. */
export function columns(text: string): number {
  let total = 0;
  for (const character of text) total += columnsOfCharacter(character);
  return total;
}

/** Recorded text as one inert line of at most `width` columns. */
export function oneLine(text: string, width: number): string {
  const start = slice(text.trim(), 0, width * 8);
  const line = inert(start.replace(/\s+/g, (gap) => /[\t\n]/.test(gap) ? " " : gap));
  if (columns(line) <= width) return line;
  let [kept, used] = ["", 0];
  for (const character of line) {
    used += columnsOfCharacter(character);
    if (used >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - columns(text)));
}

/** Recorded text as inert lines. */
export function lines(text: string): string[] {
  return text ? inert(text).replace(/\n$/, "").split("\n") : [];
}

const EDGE_LINES = 4;
const MAX_LINE_LENGTH = 400;

/** The first and last lines of recorded text. `hint` says how to see the rest. */
export function headAndTail(text: string, hint: string): string[] {
  const all = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const clip = (line: string): string => {
    const more = line.length - MAX_LINE_LENGTH;
    return inert(
      more <= 0 ? line : `${slice(line, 0, MAX_LINE_LENGTH)}… ${plural(more, "more character")} (${hint})`,
    );
  };
  const hidden = all.length - 2 * EDGE_LINES;
  if (hidden <= 2) return all.map(clip);
  const gap = `… ${plural(hidden, "more line")} (${hint})`;
  return [...all.slice(0, EDGE_LINES).map(clip), gap, ...all.slice(-EDGE_LINES).map(clip)];
}

/** Inert text in one look. */
export interface Span {
  text: string;
  paint?: (text: string) => string;
}

/** Fills rows of at most `width` columns, breaking between words where it can. */
export function wrap(spans: Span[], width: number): string[] {
  const rows: string[] = [];
  let [row, used, gap] = ["", 0, ""];
  for (const word of words(spans)) {
    if (word.every(({ text }) => text === " ")) {
      gap += " ";
      continue;
    }
    const needed = word.reduce((sum, { text }) => sum + columns(text), 0);
    const pieces = needed <= width
      ? [word]
      : word.flatMap((span) => [...span.text].map((text) => [{ ...span, text }]));
    for (const piece of pieces) {
      const size = piece === word ? needed : columns(piece[0]?.text ?? "");
      if (used > 0 && used + gap.length + size > width) {
        rows.push(row);
        [row, used, gap] = ["", 0, ""];
      }
      if (gap.length + size > width) gap = "";
      row += gap + piece.map(({ text, paint }) => paint?.(text) ?? text).join("");
      used += gap.length + size;
      gap = "";
    }
  }
  return [...rows, row];
}

/** Single spaces, and the words between them. A word may change its look part-way. */
function words(spans: Span[]): Span[][] {
  const all: Span[][] = [];
  for (const { text, paint } of spans) {
    for (const [part] of text.replaceAll("\t", "    ").matchAll(/ |[^ ]+/g)) {
      const last = all.at(-1);
      if (last && part !== " " && last[0]?.text !== " ") last.push({ text: part, paint });
      else all.push([{ text: part, paint }]);
    }
  }
  return all;
}

/** On a wider screen, and in a pipe, a sentence stays on one line, where `grep` can find it. */
const NARROW = 110;
const MIN_WIDTH = 20;

/** Recorded sentences as inert lines that fit a narrow screen after `indent` columns. */
export function wrapped(text: string, { width }: Style, indent: number): string[] {
  if (width >= NARROW) return lines(text);
  return lines(text).flatMap((line) => wrap([{ text: line }], Math.max(MIN_WIDTH, width - indent)));
}
