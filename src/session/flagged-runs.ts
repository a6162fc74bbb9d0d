import { claimWords, unsupportedClaims } from "../analysis/claims.ts";
import type { Yield } from "../base/time.ts";
import type { ListedRun } from "../views/terminal/lists.ts";
import type { RunSource, Selection } from "./run-source.ts";

/** The runs whose answer has an unsupported claim, newest first. */
export async function flaggedRuns(
  source: RunSource,
  selection: Selection,
  yieldTurn: Yield,
): Promise<ListedRun[]> {
  let checked = 0;
  const test: Selection["test"] = async (thread) => {
    await yieldTurn(`checking answers: ${++checked} so far`);
    return (await unsupportedClaims(thread)).length > 0;
  };
  const flagged: ListedRun[] = [];
  for (const summary of await source.runs({ ...selection, test })) {
    // A claim quotes the run, so the few that are shown are checked again as masked.
    const run = await source.run(summary.id);
    if (!run) continue;
    const claims = await unsupportedClaims(await source.thread(run));
    const unsupported = claims.map((claim) => ({ claim, words: claimWords(claim, run) }));
    if (unsupported.length > 0) flagged.push({ ...summary, unsupported });
  }
  return flagged;
}
