import { CANCELLED, Failed, type Failure, failureOf } from "../base/errors.ts";
import { untilAborted } from "../base/time.ts";
import type { Model } from "../models/model.ts";
import { type Outcome, passedOn, type Recorder } from "../record/recorder.ts";
import type { Member, MemberStep, Run, Step, ToolStep } from "../record/schema.ts";
import { type Thread, toolsOf } from "../record/thread.ts";
import type { ToolResult } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { Requester } from "./ask.ts";
import { type CallSite, fileCallsOfLead, makeCalls, makeOwnCall } from "./calls.ts";
import type { Limits } from "./limits.ts";
import { LoopGuard } from "./loop-guard.ts";
import { LEAD } from "./team.ts";
import { isUnchecked, verificationNote, VERIFY } from "./verify.ts";

/** How often a task may be handed on. */
const MAX_DEPTH = 3;

/** Who does a run, and with what: the real models and tools, or recorded ones. */
export interface Team {
  members: Member[];
  /** The model and the tools for one member's task. */
  model(task: MemberStep): Promise<Model>;
  toolbox(task: MemberStep): Toolbox;
  /** The command that must pass before a run that edited files may answer. */
  verify?: string;
  /** Send an answer's unsupported claims back to the lead, once. */
  strict?: boolean;
  limits: Limits;
  /** Takes what the user has said in mid-run and the lead has yet to hear. */
  steering?(run: Run): string[];
  /** What ivralo has to tell the lead before its first reply, such as that a run was undone. */
  openingNote?: string;
  /** Absent where the tools change nothing, as recorded ones do not. */
  checkpoints?: {
    start(run: Run): void;
    /** Set once the workspace could not be saved, which stops the run. */
    failure: Failure | undefined;
    finish(): Promise<Run["changes"]>;
  };
}

/** A team in one run. */
interface RunningTeam extends Team {
  recorder: Recorder;
  thread: Thread;
  signal: AbortSignal;
}

interface Task {
  member: string;
  text: string;
  /** The `delegate` calls that led to it, the nearest last. */
  via: ToolStep[];
}

/** Has the lead do the recorder's run. It throws only where history fails. */
export async function doRun(team: RunningTeam): Promise<void> {
  const { recorder } = team;
  await recorder.beginRun();
  team.checkpoints?.start(recorder.run);
  const { answer, failure } = await doTask(team, { member: LEAD, text: recorder.run.prompt, via: [] });
  const outcome = failure ? failed(failure) : { answer: answer ?? "", failure: null };
  await recorder.endRun({ ...outcome, changes: await team.checkpoints?.finish() });
}

async function doTask(team: RunningTeam, task: Task): Promise<MemberStep> {
  const member = team.members.find(({ name }) => name === task.member);
  if (!member) throw new Failed("INVALID_ARGUMENT", `The team has no member named ${task.member}.`);
  const others = team.members.filter((other) => other !== member);
  const step = await team.recorder.begin("member", {
    parent: task.via.at(-1)?.n ?? null,
    member: member.name,
    ...member,
    ...member.name === LEAD && { team: others, verify: team.verify, strict: team.strict },
    task: task.text,
    answer: null,
  });
  const outcome = await converse(team, task, step).catch((error) => failed(failureOf(error)));
  await team.recorder.end(step, outcome);
  return step;
}

/** The loop: ask the model, make its calls, and repeat until it answers. */
async function converse(team: RunningTeam, task: Task, step: MemberStep): Promise<Outcome> {
  const { recorder, limits, signal, thread } = team;
  // Connecting may mean waiting for Ollama to load the model.
  const model = await untilAborted(team.model(step), signal);
  if (!model) return failed(CANCELLED);
  const requester = new Requester(thread, step, limits.meter(model), recorder);
  const toolNames = toolsOf(step).map(({ name }) => name);
  const guard = new LoopGuard(toolNames);
  const delegate: CallSite["delegate"] = (member, text, call) =>
    delegateTask(team, { member, text, via: [...task.via, call] });
  const fileCalls = step.parent === null ? fileCallsOfLead(thread.earlier) : [];
  const site = { recorder, toolbox: team.toolbox(step), step, toolNames, fileCalls, signal, delegate };
  /** An answer that was cut off, as far as it has come. */
  let unfinished = "";
  let maySendBack = step.strict;

  // `note` is what ivralo itself has to tell the model before its next reply.
  for (let note = step.parent === null ? team.openingNote : undefined;;) {
    const stop = signal.aborted ? CANCELLED : team.checkpoints?.failure ?? limits.takeRequest(step);
    if (stop) return failed(stop);
    // The user's new wish takes the place of going on with an answer.
    if (await recordSteering(team, step) && unfinished) [note, unfinished] = [undefined, ""];
    const asked = await requester.ask(note, signal);
    if (asked.failure) {
      note = asked.failure.code === "PARSE_ERROR" ? guard.afterUnparsedReply() : undefined;
      if (note) continue;
      return failedAs(asked);
    }

    const reply = asked.reply ?? { text: "", calls: [] };
    const room = requester.window.room(reply);
    const calls = await makeCalls(reply, room, site);
    if (signal.aborted) return failedAs(calls.find(({ failure }) => failure?.code === "CANCELLED"));
    note = guard.afterReply(reply, calls);
    if (note || reply.calls.length > 0) {
      if (reply.calls.length === 0 && reply.cutOff) unfinished += reply.text;
      else if (reply.calls.length > 0 && unfinished) {
        unfinished = `${(unfinished + reply.text).trimEnd()}\n\n`;
      }
      continue;
    }
    const answer = unfinished + reply.text;
    unfinished = "";

    if (step.verify && isUnchecked(thread)) {
      const check = await makeOwnCall(VERIFY, { command: step.verify }, room, site);
      note = verificationNote(check, recorder.run.steps);
      if (note) continue;
      if (check.failure) return failedAs(check);
    }
    if (maySendBack) note = await (await import("./strict.ts")).claimsNote(thread, answer);
    maySendBack &&= !note;
    if (!note && !await recordSteering(team, step)) return { answer, failure: null };
  }
}

/** Records what the user has said to the lead since its last request, and says whether there was anything. */
async function recordSteering(
  { recorder, steering }: RunningTeam,
  { n, parent, member }: MemberStep,
): Promise<boolean> {
  const texts = parent === null ? steering?.(recorder.run) ?? [] : [];
  for (const text of texts) {
    await recorder.end(await recorder.begin("user", { parent: n, member, name: "user", text }), {});
  }
  return texts.length > 0;
}

async function delegateTask(team: RunningTeam, task: Task): Promise<ToolResult> {
  if (task.via.length > MAX_DEPTH) {
    throw new Failed(
      "RESOURCE_EXHAUSTED",
      `This task has been handed on ${MAX_DEPTH} times. Do it yourself.`,
    );
  }
  const step = await doTask(team, task);
  return { output: step.answer ?? "", failure: step.failure ? passedOn(step, step.failure) : undefined };
}

function failed(failure: Failure): Outcome {
  return { answer: null, failure };
}

/** Fails a member as a step beneath it failed. With no such step, it was cancelled between two. */
function failedAs(cause: Step | undefined): Outcome {
  return failed(cause?.failure ? passedOn(cause, cause.failure) : CANCELLED);
}
