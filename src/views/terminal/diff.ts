import type { Style } from "./style.ts";

/** Colours one inert line of a unified diff. */
export function diffLine(line: string, style: Style): string {
  if (line.startsWith("@@")) return style.dim(line);
  return line.startsWith("+") ? style.green(line) : line.startsWith("-") ? style.red(line) : line;
}
