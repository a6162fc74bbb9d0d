import { eastAsianWidth } from "get-east-asian-width";
import { plural } from "../format.ts";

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
  const start = text.trim().slice(0, width * 8);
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
const LONGEST_LINE = 400;

/** The first and last lines of recorded text. `hint` says how to see the rest. */
export function headAndTail(text: string, hint: string): string[] {
  const all = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const clip = (line: string): string => {
    const more = line.length - LONGEST_LINE;
    return inert(
      more <= 0
        ? line
        : `${line.slice(0, LONGEST_LINE).toWellFormed()}… ${plural(more, "more character")} (${hint})`,
    );
  };
  const hidden = all.length - 2 * EDGE_LINES;
  if (hidden <= 2) return all.map(clip);
  const gap = `… ${plural(hidden, "more line")} (${hint})`;
  return [...all.slice(0, EDGE_LINES).map(clip), gap, ...all.slice(-EDGE_LINES).map(clip)];
}
