import { Failed, failureOf } from "../base/errors.ts";
import { actionOf, parseArguments } from "../record/call.ts";
import type { Recorder } from "../record/recorder.ts";
import type { Call, MemberStep, Reply, Run, Step, ToolStep } from "../record/schema.ts";
import type { Caller, ToolResult } from "../tools/tool.ts";
import { failedCall, type Toolbox } from "../tools/toolbox.ts";

/** All that one member's calls need. */
export interface CallSite extends Pick<Caller, "signal"> {
  recorder: Recorder;
  toolbox: Toolbox;
  step: MemberStep;
  toolNames: string[];
  /** The calls by which the member has read or changed files, oldest first. */
  fileCalls: ToolStep[];
  delegate(member: string, task: string, call: ToolStep): Promise<ToolResult>;
}

/** A call as its step will hold it. One with an `error` is recorded, but never reaches its tool. */
type Intent = Pick<ToolStep, "name" | "callId" | "args"> & { error?: Failed };

/** Makes a reply's calls in order. Neighbours that only read, or that delegate, run side by side. */
export async function makeCalls(reply: Reply, room: number, site: CallSite): Promise<ToolStep[]> {
  const steps: Promise<ToolStep>[] = [];
  let sideBySide: string | undefined;
  for (const call of reply.calls) {
    // A member may change files, so a read must not race one.
    const tool = site.toolbox.describe(call.name);
    const group = tool?.parallel ? tool.action?.kind === "delegate" ? "tasks" : "reads" : undefined;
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
  { error, ...call }: Intent,
  room: number,
  site: CallSite,
): Promise<() => Promise<ToolStep>> {
  const { recorder, toolbox, step: { n: parent, member }, fileCalls, signal } = site;
  const delegate: Caller["delegate"] = (to, task) => site.delegate(to, task, step);
  const caller = { member, signal, room, fileCalls, delegate };
  const prepared = error ? failedCall(error, room) : await toolbox.prepare(call.name, call.args, caller);
  const { decision } = prepared;
  const action = actionOf(toolbox.describe(call.name)?.action, call.args);
  const step = await recorder.begin("tool", {
    parent,
    member,
    ...call,
    action,
    decision,
    output: "",
    shown: "",
  });
  return async () => {
    const { failure = null, ...outcome } = await prepared.run(step);
    await recorder.end(step, { ...outcome, failure });
    if (isFileCall(step)) fileCalls.push(step);
    return step;
  };
}

function intentOf(call: Call, reply: Reply, toolNames: string[]): Intent {
  const intent = { name: call.name, callId: call.id, args: call.arguments as unknown };
  const invalid = (...why: ConstructorParameters<typeof Failed>): Intent => ({
    ...intent,
    error: new Failed(...why),
  });
  // What has arrived of it may well parse: nothing at all does.
  if (reply.cutOff && call === reply.calls.at(-1)) {
    return invalid(
      "PARSE_ERROR",
      "The reply was cut off in this call, so it did not run. Make a shorter one.",
    );
  }
  try {
    intent.args = parseArguments(call.arguments);
  } catch (error) {
    const { message } = failureOf(error);
    return invalid("PARSE_ERROR", `The arguments are not valid JSON (${message}). Make the call again.`);
  }
  if (toolNames.includes(call.name)) return intent;
  return invalid("INVALID_ARGUMENT", `You have no tool "${call.name}". Use one of: ${toolNames.join(", ")}.`);
}

function isFileCall(step: Step): step is ToolStep {
  return step.kind === "tool" && step.source?.hash !== undefined && !step.failure;
}

export function fileCallsOfLead(runs: Run[]): ToolStep[] {
  return runs.flatMap(({ steps }) => steps.filter(isFileCall).filter(({ parent }) => parent === 1));
}
