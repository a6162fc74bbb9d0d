const MOST_CHARACTERS = 50_000;
const ROOM_FOR_REMARKS = 250;

/** The lines of a tool's output, as many as the model has room for. */
export class Page {
  readonly lines: string[] = [];
  /** The characters that there is still room for. */
  left: number;

  constructor(room: number) {
    this.left = Math.max(ROOM_FOR_REMARKS, Math.min(room, MOST_CHARACTERS) - ROOM_FOR_REMARKS);
  }

  /** Adds a line if it fits, and says whether it did. */
  add(line: string): boolean {
    if (line.length >= this.left) return false;
    this.lines.push(line);
    this.left -= line.length + 1;
    return true;
  }

  /** Remarks of ours follow the lines, in brackets, so that nobody takes them for what was found. */
  text(...remarks: (string | false | undefined)[]): string {
    return [...this.lines, ...remarks.flatMap((remark) => remark ? [`[${remark}]`] : [])].join("\n");
  }
}
