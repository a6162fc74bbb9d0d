import { modelSteps } from "../record/request.ts";
import type { Run, Thread } from "../record/run.ts";
import { lastMoment } from "../record/summary.ts";
import { type Finding, finding } from "./finding.ts";
import { contextFindings, replyFindings } from "./model-findings.ts";
import { toolFindings } from "./tool-findings.ts";
import { timeWaiting, waitOf } from "./waits.ts";

/** A shorter wait troubles nobody, however quick the rest of the run was. */
const SHORTEST_WAIT_MS = 2000;
const MOST_NUMBERS_NAMED = 5;

/**
 * What most likely went wrong in a run, in the order of its steps. A clean run has none.
 * `thread` is called only where the earlier runs are needed.
 */
export async function findings(run: Run, thread: () => Thread | Promise<Thread>): Promise<Finding[]> {
  return [contextFindings, replyFindings, toolFindings, waitFindings]
    .flatMap((find) => find(run))
    .concat(/\d/.test(run.answer ?? "") ? await numberFindings(await thread()) : [])
    .sort((a, b) => a.step - b.step);
}

async function numberFindings(thread: Thread): Promise<Finding[]> {
  const { unsupportedNumbers } = await import("./why/why.ts");
  const numbers = new Set<string>();
  for (const number of unsupportedNumbers(thread)) if (numbers.add(number).size > MOST_NUMBERS_NAMED) break;
  const named = [...numbers].slice(0, MOST_NUMBERS_NAMED).map((text) => `"${text}"`).join(", ");
  const more = numbers.size > MOST_NUMBERS_NAMED ? " and more" : "";
  return finding(
    "unsupported-number",
    numbers.size > 0 ? modelSteps(thread.run).slice(-1) : [],
    () => `The answer says ${named}${more}, which no tool output supports.`,
  );
}

function waitFindings(run: Run): Finding[] {
  const end = lastMoment(run);
  const waits = run.steps.flatMap((step) => {
    const wait = waitOf(step, end);
    return wait ? [{ ...wait, n: step.n }] : [];
  });
  const waited = timeWaiting(waits);
  const share = waited / (end - run.startedAt);
  if (waited < SHORTEST_WAIT_MS || share <= 0.5) return [];
  const causes = new Set(waits.map(({ cause }) => cause === "retry" ? "to retry a request" : "for approval"));
  return finding(
    "mostly-waiting",
    waits,
    () => `Most of the time (${Math.floor(share * 100)}%) went to waiting ${[...causes].join(" and ")}.`,
  );
}
