import { ask } from "../models/ask.ts";
import type { Model } from "../models/model.ts";
import { RequestChain } from "../models/request-chain.ts";
import { failureOf } from "../record/failure.ts";
import type { MemberStep } from "../record/member-step.ts";
import { type Outcome, passedOn, type Recorder } from "../record/recorder.ts";
import { modelSteps, requestMessages } from "../record/request.ts";
import type { Run } from "../record/run.ts";
import type { ToolStep } from "../record/tool-step.ts";
import type { ToolResult } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { type CallSite, makeCalls } from "./calls.ts";
import { Conversation } from "./conversation.ts";
import type { Limits } from "./limits.ts";
import { LEAD, type Member } from "./member.ts";
import { Stumbles } from "./stumbles.ts";

const MOST_OUTPUT_CHARACTERS = 50_000;

/** All that a run is handed. */
export interface Team {
  member(name: string): Member;
  model(member: Member): Promise<Model>;
  toolbox: Toolbox;
  /** The command that must pass before a run that edited files may answer. */
  verify?: string;
  limits: Limits;
  recorder: Recorder;
  signal: AbortSignal;
}

/** Has the lead do the recorder's run, in the context of `earlier`. It throws only where history fails. */
export async function doRun(team: Team, earlier: Run[]): Promise<Run> {
  const { recorder } = team;
  await recorder.beginRun();
  const lead = await doTask(team, LEAD, recorder.run.prompt, null, earlier);
  await recorder.endRun(
    lead.failure ? { answer: null, failure: lead.failure } : { answer: lead.answer ?? "", failure: null },
  );
  return recorder.run;
}

async function doTask(
  team: Team,
  name: string,
  task: string,
  parent: number | null,
  earlier: Run[],
): Promise<MemberStep> {
  const member = team.member(name);
  const { model, instructions } = member;
  const fields = {
    parent,
    member: name,
    name,
    model,
    instructions,
    tools: JSON.stringify(member.tools),
    task,
  };
  const step = await team.recorder.begin("member", { ...fields, answer: null });
  const outcome = await converse(team, member, step, earlier)
    .catch((error) => ({ answer: null, failure: failureOf(error) }));
  await team.recorder.end(step, outcome);
  return step;
}

/** The loop: ask the model, make its calls, and repeat until it answers. */
async function converse(team: Team, member: Member, step: MemberStep, earlier: Run[]): Promise<Outcome> {
  const { recorder, toolbox, limits, signal } = team;
  const model = await team.model(member);
  const chain = chainAfter(earlier, model);
  const conversation = new Conversation(member.instructions);
  for (const run of earlier) conversation.recall(run);
  conversation.say(step.task);

  const toolNames = member.tools.map(({ name }) => name);
  const stumbles = new Stumbles(toolNames);
  const room = Math.min(MOST_OUTPUT_CHARACTERS, model.window ?? Infinity);
  const delegate: CallSite["delegate"] = (to, task, call) => delegateTask(team, to, task, call);
  const site = { recorder, toolbox, step, toolNames, conversation, signal, room, delegate };

  for (let note: string | undefined;;) {
    signal.throwIfAborted();
    limits.takeRequest();
    if (note) conversation.say(note);
    const question = { asker: step, messages: conversation.messages, tools: member.tools, note };
    const asked = await ask(chain, question, recorder, signal);
    limits.spend(asked);

    if (asked.failure) {
      note = asked.failure.code === "PARSE_ERROR" ? stumbles.afterUnparsedCall() : undefined;
      if (note) continue;
      return { answer: null, failure: passedOn(asked, asked.failure) };
    }
    const reply = asked.reply ?? { text: "", calls: [] };
    const calls = await makeCalls(reply.calls, site);
    conversation.addTurn(asked, calls);
    const cancelled = calls.find(({ failure }) => failure?.code === "CANCELLED");
    if (cancelled?.failure) return { answer: null, failure: passedOn(cancelled, cancelled.failure) };

    note = reply.calls.length > 0 ? stumbles.afterCalls(calls) : stumbles.afterText(reply);
    if (reply.calls.length === 0 && !note) return { answer: reply.text, failure: null };
  }
}

async function delegateTask(team: Team, name: string, task: string, call: ToolStep): Promise<ToolResult> {
  const step = await doTask(team, name, task, call.n, []);
  return { output: step.answer ?? "", failure: step.failure ? passedOn(step, step.failure) : undefined };
}

/** A chain whose first request is recorded as its difference from the lead's last one in `earlier`. */
function chainAfter(earlier: Run[], model: Model): RequestChain {
  const chain = new RequestChain(model);
  for (const run of earlier.toReversed()) {
    const last = modelSteps(run).findLast((step) => step.parent === 1);
    if (!last) continue;
    chain.continueFrom(run.id, last.n, requestMessages({ run, earlier }, last.request));
    break;
  }
  return chain;
}
