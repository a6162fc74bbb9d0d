import type { Run, Thread } from "./schema.ts";

/** Runs, oldest first, and the one among them that was asked for. */
export interface Conversation {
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
export function threadIn({ run, runs }: Conversation): Thread {
  return threadOf(run, new Map(runs.map((each) => [each.id, each])));
}
