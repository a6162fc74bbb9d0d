// The team of a stored run, ready to do it again.
import type { Limits } from "../agent/limits.ts";
import type { Team } from "../agent/loop.ts";
import { LEAD } from "../agent/team.ts";
import { UsageError } from "../base/errors.ts";
import type { Model } from "../models/model.ts";
import { passedOn } from "../record/recorder.ts";
import type { Member, MemberStep, Run } from "../record/schema.ts";
import { modelSteps } from "../record/thread.ts";
import { shortId } from "../views/format.ts";
import { ranToItsEnd, recordedModel, recordedTools, Recording } from "./recording.ts";

/** With the instructions and tools that each had then, the lead first. `model` replaces every member's. */
export function membersOf(run: Run, model?: string): [Member, ...Member[]] {
  const lead = leadOf(run);
  const { effort, instructions, tools, team = [] } = lead;
  return [
    { name: LEAD, model: model ?? lead.model, effort, instructions, tools },
    ...team.map((member) => ({ ...member, model: model ?? member.model })),
  ];
}

/** Live models, and recorded tools. */
export function liveTeam(
  run: Run,
  members: Member[],
  connect: (id: string, effort?: string) => Promise<Model>,
  limits: Limits,
): Team {
  return {
    ...recordedTeam(run, new Recording(run), members, true),
    model: (task) => connect(task.model, task.effort),
    limits,
  };
}

/** Recorded models and tools. Members take turns, so that every replay has the same steps in the same order. */
export function offlineTeam(run: Run): Team {
  const recording = new Recording(run);
  return {
    ...recordedTeam(run, recording, membersOf(run), false),
    model: (task) => Promise.resolve(recordedModel(task.model, recording.requestsLeft(task))),
    limits: recordedLimits(recording),
  };
}

function recordedTeam(
  run: Run,
  recording: Recording,
  members: Member[],
  isParallel: boolean,
): Omit<Team, "model" | "limits"> {
  return {
    members,
    toolbox: recordedTools(recording, members.slice(1), isParallel),
    verify: leadOf(run).verify,
    strict: leadOf(run).strict,
    openingNote: modelSteps(run)[0]?.note,
    steering: (replay) => recording.takeSteering(replay),
  };
}

/** Stops a member where its counterpart was stopped, as by `--max-steps`. */
function recordedLimits(recording: Recording): Limits {
  const firstStopped = new Map<number, MemberStep>();
  return {
    takeRequest(asker) {
      const then = recording.counterpart(asker);
      if (!then?.failure || !ranToItsEnd(then) || recording.requestsLeft(asker).length > 0) return undefined;
      const { from = then.n, ...failure } = then.failure;
      const first = firstStopped.getOrInsert(from, asker);
      return first === asker ? failure : passedOn(first, failure);
    },
    meter: (model) => model,
  };
}

function leadOf({ id, steps: [lead] }: Run): MemberStep {
  if (lead?.kind === "member") return lead;
  throw new UsageError(`Run ${shortId(id)} has no steps, so there is nothing to replay.`);
}
