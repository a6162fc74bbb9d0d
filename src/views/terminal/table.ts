import type { Style } from "./style.ts";
import { columns, oneLine, pad } from "./text.ts";

const WIDEST_CELL = 40;
const NARROWEST_LAST_CELL = 24;

/** Rows of recorded text in columns under a header. The last column has the width that is left. */
export function table(header: string[], rows: string[][], style: Style): string {
  const last = header.length - 1;
  const cells = [header, ...rows].map((row) => row.slice(0, last).map((text) => oneLine(text, WIDEST_CELL)));
  const widths = header.slice(0, last).map((_, i) =>
    cells.reduce((most, row) => Math.max(most, columns(row[i] ?? "")), 0)
  );
  const left = Math.max(NARROWEST_LAST_CELL, widths.reduce((rest, width) => rest - width - 2, style.width));
  return [header, ...rows].map((row, r) => {
    const line = [
      ...widths.map((width, i) => pad(cells[r]?.[i] ?? "", width)),
      oneLine(row[last] ?? "", left),
    ].join("  ");
    return r === 0 ? style.dim(line) : line;
  }).join("\n");
}
