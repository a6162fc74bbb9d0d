import { CANCELLED, Failed, type Failure, failureOf } from "../base/errors.ts";
import type { Model } from "../models/model.ts";
import { RequestChain } from "../models/request-chain.ts";
import { type Outcome, passedOn, type Recorder } from "../record/recorder.ts";
import { requestMessages } from "../record/request.ts";
import type { MemberStep, Run, Step, Thread, ToolStep } from "../record/schema.ts";
import type { ToolResult } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { ask } from "./ask.ts";
import { type CallSite, makeCalls, makeOwnCall } from "./calls.ts";
import { Conversation } from "./conversation.ts";
import type { Limits } from "./limits.ts";
import { LoopGuard } from "./loop-guard.ts";
import { LEAD, type Member, memberRecord } from "./team.ts";
import { mayHaveEdited, verificationNote, VERIFY } from "./verify.ts";
import { ContextWindow } from "./window.ts";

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
  limits: Limits;
}

/** A team in one run. */
interface TeamAtWork extends Team {
  recorder: Recorder;
  signal: AbortSignal;
}

interface Task {
  member: string;
  text: string;
  /** The runs whose conversation it goes on from. */
  earlier: Run[];
  /** The `delegate` calls that led to it, the nearest last. */
  via: ToolStep[];
}

/** Has the lead do the recorder's run, in the context of `earlier`. It throws only where history fails. */
export async function doRun(team: TeamAtWork, earlier: Run[]): Promise<Run> {
  const { recorder } = team;
  await recorder.beginRun();
  const { answer, failure } = await doTask(team, {
    member: LEAD,
    text: recorder.run.prompt,
    earlier,
    via: [],
  });
  await recorder.endRun(failure ? failed(failure) : { answer: answer ?? "", failure: null });
  return recorder.run;
}

async function doTask(team: TeamAtWork, task: Task): Promise<MemberStep> {
  const member = team.members.find(({ name }) => name === task.member);
  if (!member) throw new Failed("INVALID_ARGUMENT", `The team has no member named ${task.member}.`);
  const others = team.members.filter((other) => other !== member);
  const step = await team.recorder.begin("member", {
    parent: task.via.at(-1)?.n ?? null,
    member: member.name,
    ...memberRecord(member),
    ...member.name === LEAD && { team: others.map(memberRecord), verify: team.verify },
    task: task.text,
    answer: null,
  });
  const outcome = await converse(team, member, task, step).catch((error) => failed(failureOf(error)));
  await team.recorder.end(step, outcome);
  return step;
}

/** The loop: ask the model, make its calls, and repeat until it answers. */
async function converse(team: TeamAtWork, member: Member, task: Task, step: MemberStep): Promise<Outcome> {
  const { recorder, limits, signal } = team;
  const { instructions, tools } = member;
  const model = limits.meter(await team.model(step));
  const conversation = new Conversation(instructions, task.earlier, task.text);
  const window = new ContextWindow(conversation, tools, model);
  const chain = chainAfter(conversation, { run: recorder.run, earlier: task.earlier }, model);
  const toolNames = tools.map(({ name }) => name);
  const guard = new LoopGuard(toolNames);
  const delegate: CallSite["delegate"] = (member, text, call) =>
    delegateTask(team, { member, text, earlier: [], via: [...task.via, call] });
  const site = { recorder, toolbox: team.toolbox(step), step, toolNames, conversation, signal, delegate };

  // `note` is what ivralo itself has to tell the model before its next reply.
  for (let note: string | undefined;;) {
    const stop = signal.aborted ? CANCELLED : limits.takeRequest(step);
    if (stop) return failed(stop);

    if (note) conversation.say(note);
    const asked = await ask(chain, { asker: step, ...window.fit(), tools, note }, recorder, signal);
    window.learn(asked);
    if (asked.failure) {
      note = asked.failure.code === "PARSE_ERROR" ? guard.afterUnparsedReply() : undefined;
      if (note) continue;
      return failedAs(asked);
    }

    const reply = asked.reply ?? { text: "", calls: [] };
    const calls = await makeCalls(reply, window.room(reply), site);
    conversation.addTurn(asked, calls);
    if (signal.aborted) return failedAs(calls.find(({ failure }) => failure?.code === "CANCELLED"));
    note = guard.afterReply(reply, calls);
    if (note || reply.calls.length > 0) continue;

    if (step.verify && mayHaveEdited(recorder.run.steps)) {
      const check = await makeOwnCall(VERIFY, { command: step.verify }, window.room(reply), site);
      const code = check.failure?.code;
      if (code === "VERIFICATION_FAILED") note = verificationNote(step.verify, check, recorder.run.steps);
      if (note) continue;
      if (code === "VERIFICATION_FAILED" || code === "CANCELLED") return failedAs(check);
    }
    return { answer: reply.text, failure: null };
  }
}

async function delegateTask(team: TeamAtWork, task: Task): Promise<ToolResult> {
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

/** A chain whose first request is recorded as its difference from the last one of the earlier runs. */
function chainAfter(
  { lastRequest }: Conversation,
  { run: current, earlier }: Thread,
  model: Model,
): RequestChain {
  const chain = new RequestChain(model);
  // A replay's earlier runs may be in an export alone, where history could not find them again.
  if (!lastRequest || current.replayOf) return chain;
  const { run, step } = lastRequest;
  chain.continueFrom(run.id, step.n, requestMessages({ run, earlier }, step.request));
  return chain;
}
