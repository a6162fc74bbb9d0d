import { columns } from "./text.ts";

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
