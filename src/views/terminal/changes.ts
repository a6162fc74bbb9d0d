import type { Change, Run } from "../../record/schema.ts";
import { plural, thousands } from "../format.ts";
import type { Style } from "./style.ts";
import { oneLine } from "./text.ts";

export function changeLine({ path, status, step }: Change, style: Style): string {
  const paint = { added: style.green, modified: style.yellow, deleted: style.red }[status];
  const where = step === undefined ? "" : style.dim(`  step ${step}`);
  return `${paint(status.padEnd("modified".length))}  ${oneLine(path, Infinity)}${where}`;
}

/** The first `max` of some lines about files, and a count of the rest. */
export function firstFiles(rows: string[], max: number): string[] {
  const shown = rows.length > max + 1
    ? [...rows.slice(0, max), `and ${thousands(rows.length - max)} more`]
    : rows;
  return shown.map((row) => `  ${row}`);
}

/** Nothing for a run that changed no files. `hint` says how to see more. */
export function renderChanges({ changes = [] }: Run, max: number, hint: string, style: Style): string[] {
  if (changes.length === 0) return [];
  const rows = changes.map((change) => changeLine(change, style));
  return [style.dim(`changed: ${plural(changes.length, "file")} (${hint})`), ...firstFiles(rows, max)];
}
