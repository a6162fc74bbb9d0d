type Paint = (text: string) => string;

/** How text is to look on one stream. */
export interface Style {
  /** Columns; a pipe has a nominal width. */
  width: number;
  bold: Paint;
  dim: Paint;
  red: Paint;
  green: Paint;
  yellow: Paint;
  cyan: Paint;
}

export function style(colour: boolean, width: number): Style {
  const paint = (on: number, off: number): Paint => (text) =>
    colour && text ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  return {
    width,
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
}

/** Colours one inert line of a unified diff. */
export function diffLine(line: string, style: Style): string {
  if (line.startsWith("@@")) return style.dim(line);
  return line.startsWith("+") ? style.green(line) : line.startsWith("-") ? style.red(line) : line;
}
