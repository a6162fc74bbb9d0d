// Going on with another agent's conversation. Its turns are copied, masked, so that the record of our requests
// stays whole when that agent's log changes or goes.
import { randomHex } from "../base/bytes.ts";
import { UsageError } from "../base/errors.ts";
import { LOG_ENDS } from "../importers/failures.ts";
import type { Run } from "../record/schema.ts";
import type { History } from "../store/history.ts";
import { plural, shortId } from "../views/format.ts";
import { lastRun } from "./find-run.ts";
import { LoggedRuns } from "./logged-runs.ts";
import type { Project } from "./project.ts";
import type { From } from "./run-source.ts";

/** The last conversation of another agent's in this workspace, as the runs of a new session. Oldest first. */
export async function foreignConversation(project: Project, from: From, session?: string): Promise<Run[]> {
  await using logs = await LoggedRuns.of(project, from);
  const last = await lastRun(logs, { from, session });
  const run = last && await logs.run(last.id);
  if (!run?.origin) throw new UsageError(await logs.explainEmpty());
  const runs = [...(await logs.thread(run)).earlier, run];
  const { agent } = run.origin;
  project.emit({
    type: "notice",
    text: `Going on from ${agent}'s session ${run.session} (${plural(runs.length, "turn")}).`,
  });
  return copiesOf(runs, agent);
}

function copiesOf(runs: Run[], agent: string): Run[] {
  const ids = new Map(runs.map(({ id }) => [id, randomHex(32)]));
  const session = `${agent}-${shortId(ids.get(runs.at(-1)!.id)!)}`;
  return runs.map((run) => ({
    ...run,
    // In history, a run without an end is one that a process of ours may still be doing.
    ...run.endedAt === null && { status: "failed", failure: LOG_ENDS },
    id: ids.get(run.id)!,
    follows: ids.get(run.follows ?? "") ?? null,
    session,
    steps: run.steps.map((step) =>
      step.kind === "summary"
        ? { ...step, through: { ...step.through, run: ids.get(step.through.run) ?? "" } }
        : step
    ),
  }));
}

export async function storeRuns(runs: Run[], history: History): Promise<void> {
  for (const run of runs) {
    const writer = history.writer();
    await writer.begin(run);
    for (const step of run.steps) await writer.step(step);
    await writer.end(run);
  }
}
