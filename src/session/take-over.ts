// Going on with another agent's conversation. Its turns are copied, masked, so that the record of our requests
// stays whole when that agent's log changes or goes.
import { randomHex } from "../base/bytes.ts";
import { UsageError } from "../base/errors.ts";
import { LOG_ENDS } from "../importers/failures.ts";
import { addListPrices, type Agent, AGENTS, findLogs, readRuns, titleOf } from "../importers/logs.ts";
import { redactor } from "../record/redact.ts";
import type { Run } from "../record/schema.ts";
import { threadIn } from "../record/thread.ts";
import type { History } from "../store/history.ts";
import { plural, shortId } from "../views/format.ts";
import type { Project } from "./project.ts";

/** The last conversation of another agent's in this workspace, as the runs of a new session. Oldest first. */
export async function foreignConversation(
  project: Project,
  from: Agent | "all",
  session = "",
): Promise<Run[]> {
  const { root, home = root, environment } = project;
  for (const log of await findLogs(from === "all" ? AGENTS : [from], { root, home, environment })) {
    const all = await readRuns(log, root);
    const run = all.at(-1);
    if (!run?.session.startsWith(session)) continue;
    const runs = [...threadIn({ run, runs: all }).earlier, run].map(redactor(await project.secrets()));
    await addListPrices(log.agent, runs);
    const text = `Going on from ${titleOf(log.agent)}'s session ${run.session} (${
      plural(runs.length, "turn")
    }).`;
    project.emit({ type: "notice", text });
    return copiesOf(runs, log.agent);
  }
  throw new UsageError(`There is no such session here. \`ivralo sessions --from ${from}\` lists them.`);
}

function copiesOf(runs: Run[], agent: Agent): Run[] {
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
