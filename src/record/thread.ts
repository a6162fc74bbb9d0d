// Runs that follow one another, and the steps in them.
import type { Member, ModelStep, Run, ToolSpec } from "./schema.ts";

/** A run with the runs that it follows, oldest first: all that its model could have seen. */
export interface Thread {
  run: Run;
  earlier: Run[];
}

/** Runs, oldest first, and the one among them that was asked for. */
export interface ExportedRuns {
  run: Run;
  runs: Run[];
}

/** A run with those that it follows. `runs` has them by id. */
export function threadOf(run: Run, runs: Map<string, Run>): Thread {
  const earlier: Run[] = [];
  for (let before = runs.get(run.follows ?? ""); before; before = runs.get(before.follows ?? "")) {
    earlier.push(before);
  }
  return { run, earlier: earlier.reverse() };
}

/** The run that was asked for, with those that it follows. */
export function threadIn({ run, runs }: ExportedRuns): Thread {
  return threadOf(run, new Map(runs.map((each) => [each.id, each])));
}

/** The id of the run that a thread's oldest one follows, where that run is not at hand. */
export function missingRun({ run, earlier }: Thread): string | null {
  return (earlier[0] ?? run).follows;
}

export function modelSteps(run: Run): ModelStep[] {
  return run.steps.filter((step) => step.kind === "model");
}

export function toolsOf(member: Member): ToolSpec[] {
  return JSON.parse(member.tools);
}
