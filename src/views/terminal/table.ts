import type { Style } from "./style.ts";
import { columns, oneLine, pad } from "./text.ts";

const GAP = "  ";
const WIDEST_CELL = 40;
/** Other columns give way to leave the last one this much, but none is cut to less. */
const NARROW_CELL = 16;

/** Rows of recorded text in columns under a header, each on one line. The last column has the width that is left. */
export function table(header: string[], rows: string[][], style: Style): string {
  const all = [header, ...rows];
  const widths = header.slice(0, -1).map((_, i) =>
    all.reduce((most, row) => Math.max(most, columns(oneLine(row[i] ?? "", WIDEST_CELL))), 0)
  );
  const left = (): number => widths.reduce((rest, width) => rest - width - GAP.length, style.width);
  for (let widest; left() < NARROW_CELL && (widest = Math.max(...widths)) > NARROW_CELL;) {
    widths[widths.indexOf(widest)] = widest - 1;
  }
  return all.map((row, r) => {
    const cells = widths.map((width, i) => pad(oneLine(row[i] ?? "", width), width));
    const line = oneLine([...cells, oneLine(row.at(-1) ?? "", style.width)].join(GAP), style.width);
    return r === 0 ? style.dim(line) : line;
  }).join("\n");
}
