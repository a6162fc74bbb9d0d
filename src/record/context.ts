// What a model had seen. The agent builds each request from here, so what the views, the spans and `why`
// say of one cannot differ from what was sent.
import { Cutter, resultsOf, UNCUT } from "./cut.ts";
import { type CallResult, contentOf, type Message } from "./message.ts";
import { INTERRUPTED } from "./recorder.ts";
import type { Call, Cut, ImagePart, ModelStep, Run, Step, SummaryStep, ToolStep } from "./schema.ts";
import type { Thread } from "./thread.ts";

const NEVER_RAN = "CANCELLED: The run ended before this call was made.";

/** The messages that a request of `thread.run` carried: the system message, then the conversation as it was cut. */
export function contextAt(thread: Thread, step: ModelStep): Message[] {
  return conversationOf(thread, step.parent ?? 1).at(step);
}

/** The calls of a thread whose output was in some request that a model answered. */
export function callsSeen(thread: Thread): Set<ToolStep> {
  const delegated = [...thread.earlier, thread.run].flatMap((run) =>
    run.steps.slice(1).flatMap(({ kind, n }) =>
      kind === "member" ? [new Conversation({ run, earlier: [] }, n)] : []
    )
  );
  const results = [conversationOf(thread, 1), ...delegated]
    .flatMap((conversation) => conversation.fullestContexts())
    .flatMap((context) => context.flatMap(resultsOf));
  return new Set(results.flatMap(({ step }) => step ?? []));
}

/** A record only grows, so what has been read of it holds. */
const conversations = new WeakMap<Thread, Map<number, Conversation>>();

/** The conversation of the member whose step is `n`. */
export function conversationOf(thread: Thread, n: number): Conversation {
  return conversations.getOrInsert(thread, new Map()).getOrInsertComputed(
    n,
    () => new Conversation(thread, n),
  );
}

/** A request's place in a conversation: it was made of the first `length` of `messages`. */
interface Place {
  run: Run;
  step: ModelStep;
  messages: Message[];
  length: number;
}

/** One member's messages before any cut, read from the record as far as they are needed. */
export class Conversation {
  messages: Message[] = [];
  /** The place of the current task in `messages`. */
  task = 0;
  /** The last request of the earlier runs. */
  readonly lastRequest: Place | undefined;
  readonly #places = new Map<ModelStep, Place>();
  /** The latest reply, while its calls may still be going on. */
  #turn: { run: Run; step: ModelStep; calls: Map<string | null, ToolStep> } | undefined;
  #stepsRead: number;

  constructor(private thread: Thread, private member: number) {
    const { run, earlier } = thread;
    const own = run.steps[member - 1];
    const from = { run: run.id, step: member };
    this.messages.push({
      from,
      role: "system",
      content: contentOf(own?.kind === "member" ? own.instructions : ""),
    });
    for (const each of member === 1 ? earlier : []) {
      this.#beginTask(each);
      for (const step of each.steps) this.#read(each, step);
    }
    this.lastRequest = [...this.#places.values()].at(-1);
    this.#beginTask(run);
    this.#stepsRead = member;
  }

  /** Reads on to the step `n`, which need not have ended. */
  readTo(n: number): void {
    const { run } = this.thread;
    while (this.#stepsRead < n) this.#read(run, run.steps[this.#stepsRead++]!);
  }

  at(step: ModelStep): Message[] {
    this.readTo(step.n);
    return contextOf(this.#places.get(step)!);
  }

  /** The contexts of the answered requests, less each one that the next repeats whole. */
  fullestContexts(): Message[][] {
    this.readTo(this.thread.run.steps.length);
    const answered = [...this.#places.values()].filter(({ step }) => step.endedAt !== null && !step.failure);
    const isRepeated = (place: Place, next?: Place): boolean =>
      place.messages === next?.messages && place.step.leftOut?.characters === next.step.leftOut?.characters;
    return answered.filter((place, i) => !isRepeated(place, answered[i + 1])).map(contextOf);
  }

  #beginTask(run: Run): void {
    const step = run.steps[this.member - 1];
    const { task, images } = step?.kind === "member" ? step : { task: run.prompt, images: [] };
    this.#say(run, this.member, task, images);
    this.task = this.messages.length - 1;
  }

  #read(run: Run, step: Step): void {
    if (step.parent !== this.member || step.kind === "member") return;
    if (step.kind === "tool") return void this.#turn?.calls.set(step.callId, step);
    this.#endTurn();
    if (step.kind === "user") return this.#say(run, step.n, step.text, step.images);
    if (step.kind === "summary") return this.#summarise(run, step);
    if (step.note) this.#say(run, step.n, step.note);
    this.#places.set(step, { run, step, messages: this.messages, length: this.messages.length });
    this.#turn = { run, step, calls: new Map() };
  }

  #say(run: Run, step: number, text: string, images?: ImagePart[]): void {
    this.#endTurn();
    this.messages.push({ from: { run: run.id, step }, role: "user", content: contentOf(text, images) });
  }

  /** Adds the latest reply and, for each of its calls, a result: providers refuse a call that has none. */
  #endTurn(): void {
    if (!this.#turn) return;
    const { run, step: { n, name: model, reply, failure }, calls } = this.#turn;
    this.#turn = undefined;
    if (failure || !reply || !reply.text && reply.calls.length === 0) return;
    const from = { run: run.id, step: n };
    this.messages.push({ from, role: "assistant", model, reply });
    const results = reply.calls.map((call) => resultOf(call, calls.get(call.id)));
    if (results.length > 0) this.messages.push({ from, role: "tool", model, results });
  }

  /** Starts a new list, since the requests so far were made of the old one. The task stays whole. */
  #summarise(run: Run, { n, text, through, failure, endedAt }: SummaryStep): void {
    if (failure || endedAt === null) return;
    const task = this.messages[this.task]!;
    const isReplaced = ({ from }: Message): boolean => from.run === through.run && from.step <= through.step;
    const kept = this.messages.slice(Math.max(1, this.messages.findLastIndex(isReplaced) + 1));
    this.messages = [this.messages[0]!, ...kept.includes(task) ? [] : [task]];
    this.#say(run, n, text);
    this.messages = this.messages.concat(kept);
    this.task = this.messages.indexOf(task);
  }
}

function resultOf(call: Call, step: ToolStep | undefined): CallResult {
  if (step && step.endedAt !== null) {
    return { call, content: contentOf(step.shown, step.images), failed: step.failure !== null, step };
  }
  const { code, message } = step?.failure ?? INTERRUPTED;
  return { call, content: contentOf(step ? `${code}: ${message}` : NEVER_RAN), failed: true };
}

function contextOf(place: Place): Message[] {
  return new Cutter(place.messages, place.step.window).kept(cutAt(place), place.length);
}

/** A request's cut. Its places move up where the oldest runs of the conversation are not at hand. */
export function cutAt({ step, length }: Place): Cut {
  if (!step.leftOut?.cut) return UNCUT;
  const { of, shortened, dropped, task, quotes } = step.leftOut.cut;
  const moved = (place: number, min: number): number =>
    Math.max(min, Math.min(length, place - (of - length)));
  return {
    shortened: moved(shortened, 1),
    dropped: moved(dropped, 1),
    task: Math.min(length - 1, moved(task, 0)),
    ...quotes && { quotes },
  };
}
