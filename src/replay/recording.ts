import { callKey, type CallOf } from "../analysis/same-call.ts";
import { inReadingOrder } from "../analysis/step-tree.ts";
import type { MemberStep } from "../record/member-step.ts";
import type { ModelStep } from "../record/model-step.ts";
import type { Run, Step } from "../record/run.ts";
import type { ToolStep } from "../record/tool-step.ts";

/** A stored run, from which a replay takes each task and each call's answer once. */
export class Recording {
  readonly #tasks: Map<string, MemberStep[]>;
  readonly #calls: Map<string, ToolStep[]>;
  readonly #requests: Map<number | null, ModelStep[]>;
  readonly #counterparts = new Map<MemberStep, MemberStep | undefined>();

  constructor(run: Run) {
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

  /** The model's attempts in a task's counterpart. The list is the caller's to use up. */
  requestsLeft(task: MemberStep): ModelStep[] {
    return this.#requests.get(this.counterpart(task)?.n ?? null) ?? [];
  }
}

/** Being cut off is not a tool's or a model's answer. */
export function ranToItsEnd({ endedAt, failure }: Step): boolean {
  return endedAt !== null && failure?.code !== "CANCELLED";
}

/** Removes the first item that is preferred, or else the first. */
function take<T>(items: T[] = [], isPreferred: (item: T) => boolean): T | undefined {
  return items.splice(Math.max(0, items.findIndex(isPreferred)), 1)[0];
}
