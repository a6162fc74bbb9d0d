// Fitting a tool's output into the room that the model has for it.
import { slice } from "../base/text.ts";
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
  result(...notes: (string | false | undefined)[]): { output: string; remarks: string[] } {
    const remarks = notes.flatMap((note) => note ? [`[${note}]`] : []);
    return { output: [...this.lines, ...remarks].join("\n"), remarks };
  }
}

/** What the model is told of a result: its failure, then as much of its head and tail as there is room for. */
export function show(
  { output, failure, remarks = [] }: ToolResult,
  room: number,
): Pick<ToolStep, "shown" | "remarks" | "withheld"> {
  const heading = failure ? [`${failure.code}: ${failure.message}`] : output ? [] : ["(no output)"];
  const told = (parts: string[], own: string[]): Pick<ToolStep, "shown" | "remarks"> => ({
    shown: [...heading, ...parts].join("\n"),
    remarks: own.length > 0 ? own.flatMap((remark) => remark.split("\n")) : undefined,
  });
  if (output.length <= room) return told(output ? [output] : [], [...heading, ...remarks]);
  const half = Math.floor(room / 2);
  const head = slice(output, 0, cutNear(output.lastIndexOf("\n", half) + 1, half));
  const tail = slice(output, cutNear(output.indexOf("\n", output.length - half) + 1, output.length - half));
  const withheld = output.length - head.length - tail.length;
  const gap = `[${withheld} characters left out here. Ask for less at a time to see them.]`;
  return { ...told([head, gap, tail], [...heading, gap, ...remarks]), withheld };
}

/** A line's end makes the better cut, unless it is far off. */
function cutNear(lineEnd: number, wanted: number): number {
  return lineEnd > 0 && Math.abs(lineEnd - wanted) < 200 ? lineEnd : wanted;
}
