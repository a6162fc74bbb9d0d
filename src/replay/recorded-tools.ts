import { CANCELLED, Failed, failureOf } from "../record/failure.ts";
import type { MemberStep } from "../record/member-step.ts";
import type { ToolStep } from "../record/tool-step.ts";
import { DELEGATE, delegateTool } from "../tools/delegate.ts";
import { show } from "../tools/shown.ts";
import type { Caller, Tool, ToolResult } from "../tools/tool.ts";
import { type CallOutcome, failedCall, type Toolbox } from "../tools/toolbox.ts";
import type { Recording } from "./recording.ts";

/** Tools that answer from the record. They are handed no workspace, so they can change nothing. */
export function recordedTools(recording: Recording, team: { name: string }[]): (task: MemberStep) => Toolbox {
  const delegate = delegateTool(team.map(({ name }) => ({ name, description: "" })));
  return (task) => ({
    isParallel: (name) => name === DELEGATE,
    prepare(name, args, caller) {
      if (name === DELEGATE) return Promise.resolve({ run: () => delegateAfresh(delegate, args, caller) });
      const step = recording.takeCall(task, { member: task.member, name, args });
      return Promise.resolve(
        step
          ? { decision: step.decision, run: () => Promise.resolve(recordedOutcome(step, caller.room)) }
          : failedCall(notRecorded(name), caller.room),
      );
    },
  });
}

/** The approval and the sandbox are left out: this time nobody was asked, and nothing ran. */
function recordedOutcome(step: ToolStep, room: number): CallOutcome {
  const { output, outputBytes, source, diff, exitCode, decision, shown, withheld } = step;
  const failure = step.failure ? { code: step.failure.code, message: step.failure.message } : undefined;
  const result = { output, outputBytes, source, diff, exitCode, decision, failure };
  // Another model may have a smaller window.
  const stillFits = output.length - (withheld ?? 0) <= room;
  return { ...result, ...stillFits ? { shown, withheld } : show(result, room) };
}

async function delegateAfresh(delegate: Tool<Caller>, args: unknown, caller: Caller): Promise<CallOutcome> {
  let result: ToolResult;
  try {
    result = await (await delegate.plan(args, caller)).run();
  } catch (error) {
    result = { output: "", failure: caller.signal.aborted ? CANCELLED : failureOf(error) };
  }
  return { ...result, ...show(result, caller.room) };
}

function notRecorded(tool: string): Failed {
  return new Failed(
    "NOT_RECORDED",
    `This is a replay, and the record has no answer for this ${tool} call, so it did not run. Go on without it.`,
  );
}
