import { type Finding, findings } from "../analysis/findings.ts";
import type { Run } from "../record/schema.ts";
import { type Thread, threadOf } from "../record/thread.ts";
import { plural } from "./format.ts";

/** How many characters of earlier output a session's export searches for each answer's sources. */
const REACH = 200_000;

/** A run with what has been worked out about it, for a page or a document. */
export interface Turn extends Thread {
  findings: Finding[];
  /** Where `earlier` lacks the oldest runs: a sentence that says so. */
  caveat?: string;
}

export async function turnOf(thread: Thread): Promise<Turn> {
  return { ...thread, findings: await findings(thread.run, () => thread) };
}

/** Searching all the earlier runs for every answer would take the square of a session's length. */
export function turnsOf(runs: Run[]): Promise<Turn[]> {
  const byId = new Map(runs.map((run) => [run.id, run]));
  return Array.fromAsync(runs, async (run) => {
    const { earlier } = threadOf(run, byId);
    let read = 0;
    const skipped = Math.max(0, earlier.findLastIndex((each) => (read += shownLength(each)) > REACH));
    const turn = await turnOf({ run, earlier: earlier.slice(skipped) });
    if (skipped === 0) return turn;
    const caveat = `This search leaves out the oldest ${
      plural(skipped, "run")
    }, which "ivralo why" includes.`;
    for (const finding of turn.findings) {
      if (finding.kind.startsWith("unsupported-")) finding.message += ` ${caveat}`;
    }
    return { ...turn, caveat };
  });
}

function shownLength({ prompt, steps }: Run): number {
  return steps.reduce((sum, step) => sum + (step.kind === "tool" ? step.shown.length : 0), prompt.length);
}
