// Models and tools that answer from a stored run.
import { verifyTool } from "../agent/verify.ts";
import { inReadingOrder } from "../analysis/steps.ts";
import { CANCELLED, Failed, failureOf } from "../base/errors.ts";
import type { Model } from "../models/model.ts";
import { chatEncoding } from "../models/providers/chat.ts";
import { callKey, type CallOf } from "../record/call.ts";
import { RECORDING_URL } from "../record/request.ts";
import type { MemberStep, ModelStep, Run, Step, ToolStep } from "../record/schema.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { DELEGATE, delegateTool } from "../tools/delegate.ts";
import { show } from "../tools/output.ts";
import type { Caller, Tool, ToolResult } from "../tools/tool.ts";
import { type CallOutcome, failedCall, type Toolbox } from "../tools/toolbox.ts";

/** A stored run, from which a replay takes each task and each call's answer once. */
export class Recording {
  readonly #tasks: Map<string, MemberStep[]>;
  readonly #calls: Map<string, ToolStep[]>;
  readonly #requests: Map<number | null, ModelStep[]>;
  readonly #counterparts = new Map<MemberStep, MemberStep | undefined>();

  readonly #steering: { text: string; after: number }[];

  constructor(run: Run) {
    this.#steering = run.steps.filter((step) => step.kind === "user")
      .map(({ n, text }) => ({ text, after: leadReplies(run.steps.slice(0, n)) }));
    const steps = inReadingOrder(run).map(({ step }) => step);
    const whole = steps.filter(ranToItsEnd);
    this.#tasks = Map.groupBy(steps.filter((step) => step.kind === "member"), ({ member }) => member);
    this.#calls = Map.groupBy(whole.filter((step) => step.kind === "tool"), callKey);
    this.#requests = Map.groupBy(whole.filter((step) => step.kind === "model"), ({ parent }) => parent);
  }

  /** The recorded task that one of the replay stands for: its member's next, in the same words if there is one. */
  counterpart(task: MemberStep): MemberStep | undefined {
    return this.#counterparts.getOrInsertComputed(
      task,
      () => take(this.#tasks.get(task.member), (recorded) => recorded.task === task.task),
    );
  }

  /** Two tasks of one member may make the same call in either order, so each has its own answers first. */
  takeCall(task: MemberStep, call: CallOf): ToolStep | undefined {
    const own = this.counterpart(task)?.n;
    return take(this.#calls.get(callKey(call)), ({ parent }) => parent === own);
  }

  /** What the user had said in mid-run by the time that the lead had had as many replies as in `run`. */
  takeSteering(run: Run): string[] {
    const due = this.#steering.filter(({ after }) => after <= leadReplies(run.steps));
    return this.#steering.splice(0, due.length).map(({ text }) => text);
  }

  /** The model's attempts in a task's counterpart. The list is the caller's to use up. */
  requestsLeft(task: MemberStep): ModelStep[] {
    return this.#requests.get(this.counterpart(task)?.n ?? null) ?? [];
  }
}

function leadReplies(steps: Step[]): number {
  return steps.filter(({ kind, parent, failure }) => kind === "model" && parent === 1 && !failure).length;
}

/** Being cut off is not a tool's or a model's answer. */
export function ranToItsEnd({ endedAt, failure }: Step): boolean {
  return endedAt !== null && failure?.code !== "CANCELLED";
}

/** Removes the first item that is preferred, or else the first. */
function take<T>(items: T[] = [], isPreferred: (item: T) => boolean): T | undefined {
  return items.splice(Math.max(0, items.findIndex(isPreferred)), 1)[0];
}

export type RecordedReply = Pick<
  ModelStep,
  "window" | "response" | "reply" | "usage" | "failure" | "overflow" | "retryWaitMs"
>;

const NO_REPLY = { code: "NOT_RECORDED", message: "The record has no further reply of the model." } as const;

/** A model that takes its replies from the front of a list, whatever it is asked. It costs nothing. */
export function recordedModel(id: string, replies: RecordedReply[]): Model {
  return {
    id,
    url: RECORDING_URL,
    window: replies[0]?.window,
    encoding: chatEncoding({ id, name: id }),
    send() {
      const { response, reply, usage, failure, overflow, retryWaitMs } = replies.shift() ??
        { failure: NO_REPLY };
      const retry = retryWaitMs === undefined ? undefined : { cause: "transient", afterMs: 0 } as const;
      return Promise.resolve({ response, reply, usage, failure, overflow, retry });
    },
    cost: () => Promise.resolve(0),
  };
}

/** Tools that answer from the record. They are handed no workspace, so they can change nothing. */
export function recordedTools(
  recording: Recording,
  team: { name: string }[],
  isParallel: boolean,
): (task: MemberStep) => Toolbox {
  const delegate = delegateTool(team.map(({ name }) => ({ name, description: "" })));
  const actions = new Map(
    [...BUILT_IN_TOOLS, verifyTool, delegate].map(({ spec, action }) => [spec.name, action]),
  );
  return (task) => ({
    describe: (name) => ({ action: actions.get(name), parallel: isParallel && name === DELEGATE }),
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
  const { output, outputBytes, images, remarks, source, layout, diff, exitCode, decision, shown, withheld } =
    step;
  const failure = step.failure ? { ...step.failure, from: undefined } : undefined;
  const result = { output, outputBytes, images, remarks, source, layout, diff, exitCode, decision, failure };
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
