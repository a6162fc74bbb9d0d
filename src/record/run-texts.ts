import type { Run } from "./run.ts";

/** One of the texts by which a run can be found. */
export interface RunText {
  part: "prompt" | "answer" | "command" | "arguments" | "output" | "failure";
  /** The tool call that it belongs to. */
  step?: { n: number; tool: string };
  text: string;
}

/** A run that a search has found, with the first of its texts that matched. */
export interface Hit extends Omit<RunText, "text"> {
  run: Run;
  line: number;
  /** That line, or a part of it, and the start and end of each match in there. */
  excerpt: string;
  marks: [start: number, end: number][];
  /** How many more of the run's texts match. */
  others: number;
}

/** A text keeps its place in this list while the run goes on. */
export function runTexts(run: Run): RunText[] {
  const texts: RunText[] = [
    { part: "prompt", text: run.prompt },
    { part: "answer", text: run.answer ?? "" },
    { part: "failure", text: run.failure ? `${run.failure.code}: ${run.failure.message}` : "" },
  ];
  for (const call of run.steps) {
    if (call.kind !== "tool") continue;
    const { n, name: tool, args, output, failure } = call;
    const values = typeof args === "object" && args !== null ? Object.values(args) : [args];
    const given = values.map((value) => typeof value === "object" ? JSON.stringify(value) : String(value));
    const step = { n, tool };
    texts.push(
      { part: tool === "shell" ? "command" : "arguments", step, text: given.join("\n") },
      { part: "output", step, text: output },
      { part: "failure", step, text: failure ? `${failure.code}: ${failure.message}` : "" },
    );
  }
  return texts;
}
