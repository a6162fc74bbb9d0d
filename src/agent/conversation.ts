import type { Message } from "../record/message.ts";
import { INTERRUPTED } from "../record/recorder.ts";
import type { ModelStep, Run, ToolStep } from "../record/schema.ts";

const NEVER_RAN = "CANCELLED: The run ended before this call was made.";

/** One member's messages, and the files that it has seen in them. */
export class Conversation {
  readonly messages: Message[];
  /** The calls by which the member has read or changed files. */
  readonly seen: ToolStep[] = [];
  /** The place of the current task in `messages`. */
  readonly task: number;
  /** The last request of the earlier runs, and how many messages there were at the time. */
  lastRequest: { run: Run; step: ModelStep; length: number } | undefined;

  constructor(instructions: string, earlier: Run[], task: string) {
    this.messages = [{ role: "system", text: instructions }];
    for (const run of earlier) this.#recall(run);
    this.task = this.messages.length;
    this.say(task);
  }

  say(text: string): void {
    this.messages.push({ role: "user", text });
  }

  /** Adds a reply and, for each of its calls, a result: providers refuse a call that has none. */
  addTurn({ name: model, reply }: ModelStep, steps: ToolStep[]): void {
    if (!reply || !reply.text && reply.calls.length === 0) return;
    this.messages.push({ role: "assistant", model, reply });
    if (reply.calls.length === 0) return;
    const results = reply.calls.map((call) => {
      const step = steps.find(({ callId }) => callId === call.id);
      const unfinished = step ? `${INTERRUPTED.code}: ${INTERRUPTED.message}` : NEVER_RAN;
      return {
        call,
        text: step?.endedAt ? step.shown : unfinished,
        failed: !step?.endedAt || step.failure !== null,
      };
    });
    this.messages.push({ role: "tool", model, results });
  }

  see(step: ToolStep): void {
    if (step.source?.hash && !step.failure) this.seen.push(step);
  }

  /** Adds what the lead said and heard in an earlier run. */
  #recall(run: Run): void {
    this.say(run.prompt);
    const steps = run.steps.filter((step) => step.parent === 1);
    const calls = new Map(steps.flatMap((step) => step.kind === "tool" ? [[step.callId, step]] : []));
    for (const step of steps) {
      if (step.kind === "tool") this.see(step);
      if (step.kind !== "model") continue;
      if (step.note) this.say(step.note);
      this.lastRequest = { run, step, length: this.messages.length };
      if (!step.failure) this.addTurn(step, step.reply?.calls.flatMap(({ id }) => calls.get(id) ?? []) ?? []);
    }
  }
}
