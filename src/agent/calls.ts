import { Failed, failureOf } from "../record/failure.ts";
import type { MemberStep } from "../record/member-step.ts";
import type { Call } from "../record/model-step.ts";
import type { Recorder } from "../record/recorder.ts";
import type { ToolStep } from "../record/tool-step.ts";
import type { Caller, ToolResult } from "../tools/tool.ts";
import { failedCall, type PreparedCall, type Toolbox } from "../tools/toolbox.ts";
import type { Conversation } from "./conversation.ts";

/** All that one member's calls need. */
export interface CallSite extends Pick<Caller, "signal" | "room"> {
  recorder: Recorder;
  toolbox: Toolbox;
  step: MemberStep;
  toolNames: string[];
  conversation: Conversation;
  delegate(member: string, task: string, call: ToolStep): Promise<ToolResult>;
}

/** Makes a reply's calls in order. Neighbours that only read, or that delegate, run side by side. */
export async function makeCalls(calls: Call[], site: CallSite): Promise<ToolStep[]> {
  const steps: Promise<ToolStep>[] = [];
  let sideBySide: string | undefined;
  for (const call of calls) {
    // A member may change files, so a read must not race one.
    const group = !site.toolbox.isParallel(call.name)
      ? undefined
      : call.name === "delegate"
      ? "tasks"
      : "reads";
    if (group === undefined || group !== sideBySide) await Promise.all(steps);
    if (site.signal.aborted) break;
    sideBySide = group;
    const finish = await beginCall(call, site);
    const ended = finish();
    // Its rejection is met by a `Promise.all`, but maybe only after other waits.
    ended.catch(() => {});
    steps.push(ended);
  }
  return Promise.all(steps);
}

/** Judges a call and records it. Record first: after a crash, history must show that it may have run. */
async function beginCall(call: Call, site: CallSite): Promise<() => Promise<ToolStep>> {
  const { recorder, toolbox, step: { n: parent, member }, conversation, signal, room } = site;
  const delegate: Caller["delegate"] = (to, task) => site.delegate(to, task, step);
  let args: unknown = call.arguments;
  let prepared: PreparedCall;
  try {
    args = parseArguments(call);
    if (!site.toolNames.includes(call.name)) {
      throw new Failed(
        "INVALID_ARGUMENT",
        `You have no tool "${call.name}". Use one of: ${site.toolNames.join(", ")}.`,
      );
    }
    prepared = await toolbox.prepare(call.name, args, {
      member,
      signal,
      room,
      seen: conversation.seen,
      delegate,
    });
  } catch (error) {
    prepared = failedCall(error, room);
  }
  const step = await recorder.begin("tool", {
    parent,
    member,
    name: call.name,
    callId: call.id,
    args,
    decision: prepared.decision,
    output: "",
    shown: "",
  });
  return async () => {
    const { failure = null, ...outcome } = await prepared.run();
    await recorder.end(step, { ...outcome, failure });
    conversation.see(step);
    return step;
  };
}

function parseArguments(call: Call): unknown {
  try {
    return JSON.parse(call.arguments.trim() || "{}");
  } catch (error) {
    throw new Failed(
      "PARSE_ERROR",
      `The arguments are not valid JSON (${failureOf(error).message}). Make the call again.`,
    );
  }
}
