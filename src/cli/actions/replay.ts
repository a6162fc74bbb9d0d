import { limits } from "../../agent/limits.ts";
import type { Team } from "../../agent/loop.ts";
import { unsupportedClaims } from "../../analysis/claims.ts";
import { compare, type Comparison, firstUnrecorded } from "../../analysis/compare.ts";
import { findings } from "../../analysis/findings.ts";
import { UsageError } from "../../base/errors.ts";
import type { Run } from "../../record/schema.ts";
import { missingRun, type Thread } from "../../record/thread.ts";
import { liveTeam, membersOf, offlineTeam } from "../../replay/teams.ts";
import { withRun } from "../../session/find-run.ts";
import { openHistory, readHistory } from "../../session/history.ts";
import { openModels } from "../../session/models.ts";
import type { Project } from "../../session/project.ts";
import { recordRun } from "../../session/record-run.ts";
import { parseModelId } from "../../settings/model-settings.ts";
import type { Settings } from "../../settings/settings.ts";
import { shortId } from "../../views/format.ts";
import { comparisonJson, jsonText, runJson } from "../../views/json.ts";
import { renderEnding } from "../../views/terminal/activity.ts";
import { renderComparison } from "../../views/terminal/comparison.ts";
import { wrapped } from "../../views/terminal/text.ts";
import type { AgentFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { cancellation } from "../input.ts";
import { EXIT, type ExitStatus, stderr, stdout } from "../output.ts";
import { Progress } from "../progress.ts";

type ReplayFlags =
  & Pick<AgentFlags, "model" | "maxSteps" | "maxCost" | "trust" | "session" | "directory">
  & { offline?: boolean; json?: boolean };

const CUT_SHORT: Partial<Record<Run["status"], string>> = {
  running: "is still going",
  cancelled: "was cancelled",
  interrupted: "was interrupted",
};

export async function replay(flags: ReplayFlags, reference = "last"): Promise<ExitStatus> {
  checkFlags(flags);
  const project = openProject(flags);
  const { run: original, earlier } = await findOriginal(project, reference, flags.session);
  const { team, settings } = flags.offline
    ? { team: offlineTeam(original) }
    : await openLiveTeam(original, flags);
  await using history = await openHistory(project);
  announce(original, flags.offline ? "the model's recorded replies" : modelsOf(team).join(", "));

  using cancel = cancellation();
  const progress = new Progress();
  const request = {
    session: flags.session ?? original.session,
    prompt: original.prompt,
    earlier,
    replayOf: original.id,
    signal: cancel.signal,
  };
  const thread = await recordRun(team, request, history, progress.listener, settings).finally(() =>
    progress.stop()
  );

  const { run } = thread;
  stderr.line(
    renderEnding(run, await unsupportedClaims(thread), `ivralo trace ${shortId(run.id)}`, stderr.style),
  );
  const comparison = compare(original, run);
  const divergence = divergenceIn(comparison, flags);
  if (divergence) say(`The replay diverged: ${divergence}.`, stderr.style.red);
  else if (comparison.isSame) say("The replay went just as the original did.", stderr.style.green);

  if (flags.json) {
    const verdict = { diverged: divergence !== undefined, diff: comparisonJson(comparison) };
    stdout.line(jsonText({ ...runJson(run, await findings(run, () => thread)), ...verdict }));
  } else {
    stderr.line("");
    stdout.line(renderComparison(comparison, stdout.style));
  }
  return run.status === "cancelled" ? EXIT.cancelled : divergence || run.failure ? EXIT.failed : EXIT.done;
}

function checkFlags({ offline, model, maxSteps, maxCost }: ReplayFlags): void {
  const forLive = model !== undefined ? "--model" : maxSteps ? "--max-steps" : maxCost && "--max-cost";
  if (offline && forLive) {
    throw new UsageError(`Give either --offline or ${forLive}: offline, no model is asked.`);
  }
}

/** After a replay, `last` still means the run that it replayed, so that several models can be tried on one. */
async function findOriginal(project: Project, reference: string, session?: string): Promise<Thread> {
  let thread = await withRun(project, reference, session, (found) => found.thread());
  if (thread.run.replayOf && reference.trim().toLowerCase() === "last") {
    await using history = await readHistory(project);
    const original = await history?.run(thread.run.replayOf);
    if (history && original) thread = await history.thread(original);
  }
  const missing = missingRun(thread);
  if (!missing) return thread;
  throw new UsageError(
    `Run ${shortId(thread.run.id)} had run ${shortId(missing)} as its context, and that is not here. ` +
      "Replay a JSON export that holds both.",
  );
}

/** Settings for the tools mean nothing to a replay, so the user is not asked to trust those. */
async function settingsFor(project: Project): Promise<Settings> {
  const { settings, untrusted, problems } = await project.survey();
  const isUsable = problems.length === 0 && untrusted.every(({ subject }) => subject === "tools");
  return isUsable ? settings : project.settings();
}

async function openLiveTeam(original: Run, flags: ReplayFlags): Promise<{ team: Team; settings: Settings }> {
  const chosen = flags.model === undefined ? undefined : parseModelId(flags.model, "--model").id;
  const members = membersOf(original, chosen);
  const { model } = members[0];
  try {
    const settings = await settingsFor(openProject({ ...flags, model }));
    const connect = await openModels(settings, [model, ...modelsOf({ members })], !!flags.maxCost);
    return { team: liveTeam(original, members, connect, limits(flags.maxSteps, flags.maxCost)), settings };
  } catch (error) {
    if (!(error instanceof UsageError) || chosen) throw error;
    throw new UsageError(`${error.message}\nOr replay it with another --model, or --offline.`);
  }
}

function modelsOf({ members }: Pick<Team, "members">): string[] {
  return [...new Set(members.map(({ model }) => model))];
}

function announce({ id, status }: Run, replies: string): void {
  const { dim, yellow } = stderr.style;
  say(`Replaying ${shortId(id)} with ${replies}. Tools answer from the record; none runs.`, dim);
  const fate = CUT_SHORT[status];
  if (fate) say(`That run ${fate}, so its record ends early. What lies beyond is NOT_RECORDED.`, yellow);
}

/** A live model may leave calls out or answer in other words. Offline, nothing may differ. */
function divergenceIn({ runs: [, run], isSame }: Comparison, { offline }: ReplayFlags): string | undefined {
  const step = firstUnrecorded(run);
  if (step) return `the record has no ${step.kind === "tool" ? "answer" : "reply"} for step ${step.n}`;
  return offline && !isSame && run.status !== "cancelled"
    ? "the same replies had another outcome"
    : undefined;
}

function say(sentence: string, paint: (text: string) => string): void {
  for (const line of wrapped(sentence, stderr.style, 1)) stderr.line(paint(line));
}
