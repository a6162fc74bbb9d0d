// Fitting a tool's output into the room that the model has for it.
import type { ToolStep } from "../record/schema.ts";
import type { ToolResult } from "./tool.ts";

const MAX_CHARACTERS = 50_000;
const ROOM_FOR_REMARKS = 250;

/** The lines of a tool's output, as many as the model has room for. */
export class Page {
  readonly lines: string[] = [];
  /** The characters that there is still room for. */
  left: number;

  constructor(room: number) {
    this.left = Math.max(ROOM_FOR_REMARKS, Math.min(room, MAX_CHARACTERS) - ROOM_FOR_REMARKS);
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

/** What the model is told of a result: its failure, then as much of its head and tail as there is room for. */
export function show({ output, failure }: ToolResult, room: number): Pick<ToolStep, "shown" | "withheld"> {
  const heading = failure ? [`${failure.code}: ${failure.message}`] : [];
  if (output.length <= room) return { shown: join(heading, output) || "(no output)" };
  const half = Math.floor(room / 2);
  const head = output.slice(0, cutNear(output.lastIndexOf("\n", half) + 1, half));
  const tail = output.slice(cutNear(output.indexOf("\n", output.length - half) + 1, output.length - half));
  const withheld = output.length - head.length - tail.length;
  const gap = `\n[${withheld} characters left out here. Ask for less at a time to see them.]\n`;
  return { shown: join(heading, (head + gap + tail).toWellFormed()), withheld };
}

function join(heading: string[], output: string): string {
  return (output ? [...heading, output] : heading).join("\n");
}

/** A line's end makes the better cut, unless it is far off. */
function cutNear(lineEnd: number, wanted: number): number {
  return lineEnd > 0 && Math.abs(lineEnd - wanted) < 200 ? lineEnd : wanted;
}
