import { Failed, failureOf } from "../base/errors.ts";
import { parseArguments } from "../record/call.ts";
import type { Recorder } from "../record/recorder.ts";
import type { Call, MemberStep, Reply, ToolStep } from "../record/schema.ts";
import { DELEGATE } from "../tools/delegate.ts";
import type { Caller, ToolResult } from "../tools/tool.ts";
import { failedCall, type Toolbox } from "../tools/toolbox.ts";
import type { Conversation } from "./conversation.ts";

/** All that one member's calls need. */
export interface CallSite extends Pick<Caller, "signal"> {
  recorder: Recorder;
  toolbox: Toolbox;
  step: MemberStep;
  toolNames: string[];
  conversation: Conversation;
  delegate(member: string, task: string, call: ToolStep): Promise<ToolResult>;
}

/** A call as its step will hold it. One with a `fault` is recorded, but never reaches its tool. */
type Intent = Pick<ToolStep, "name" | "callId" | "args"> & { fault?: Failed };

/** Makes a reply's calls in order. Neighbours that only read, or that delegate, run side by side. */
export async function makeCalls(reply: Reply, room: number, site: CallSite): Promise<ToolStep[]> {
  const steps: Promise<ToolStep>[] = [];
  let sideBySide: string | undefined;
  for (const call of reply.calls) {
    // A member may change files, so a read must not race one.
    const group = site.toolbox.isParallel(call.name) ? call.name === DELEGATE ? "tasks" : "reads" : undefined;
    if (group === undefined || group !== sideBySide) await Promise.all(steps);
    if (site.signal.aborted) break;
    sideBySide = group;
    const finish = await beginCall(intentOf(call, reply, site.toolNames), room, site);
    const ended = finish();
    // Its rejection is met by a `Promise.all`, but maybe only after other waits.
    ended.catch(() => {});
    steps.push(ended);
  }
  return Promise.all(steps);
}

/** Makes a call that no model asked for. */
export async function makeOwnCall(
  name: string,
  args: unknown,
  room: number,
  site: CallSite,
): Promise<ToolStep> {
  const finish = await beginCall({ name, callId: null, args }, room, site);
  return finish();
}

/** Judges a call and records it. Record first: after a crash, history must show that it may have run. */
async function beginCall(
  { fault, ...call }: Intent,
  room: number,
  site: CallSite,
): Promise<() => Promise<ToolStep>> {
  const { recorder, toolbox, step: { n: parent, member }, conversation, signal } = site;
  const delegate: Caller["delegate"] = (to, task) => site.delegate(to, task, step);
  const caller = { member, signal, room, seen: conversation.seen, delegate };
  const prepared = fault ? failedCall(fault, room) : await toolbox.prepare(call.name, call.args, caller);
  const { decision } = prepared;
  const step = await recorder.begin("tool", { parent, member, ...call, decision, output: "", shown: "" });
  return async () => {
    const { failure = null, ...outcome } = await prepared.run();
    await recorder.end(step, { ...outcome, failure });
    conversation.see(step);
    return step;
  };
}

function intentOf(call: Call, reply: Reply, toolNames: string[]): Intent {
  const intent = { name: call.name, callId: call.id, args: call.arguments as unknown };
  const faulty = (...why: ConstructorParameters<typeof Failed>): Intent => ({
    ...intent,
    fault: new Failed(...why),
  });
  // What has arrived of it may well parse: nothing at all does.
  if (reply.cutOff && call === reply.calls.at(-1)) {
    return faulty(
      "PARSE_ERROR",
      "The reply was cut off in this call, so it did not run. Make a shorter one.",
    );
  }
  try {
    intent.args = parseArguments(call.arguments);
  } catch (error) {
    const { message } = failureOf(error);
    return faulty("PARSE_ERROR", `The arguments are not valid JSON (${message}). Make the call again.`);
  }
  if (toolNames.includes(call.name)) return intent;
  return faulty("INVALID_ARGUMENT", `You have no tool "${call.name}". Use one of: ${toolNames.join(", ")}.`);
}
