import { Alarm } from "../base/time.ts";
import type { Observer, RunEvent } from "../record/recorder.ts";
import type { ModelStep, Step } from "../record/schema.ts";
import { ended, retryWait, underWay } from "../views/terminal/activity.ts";
import type { MarkdownStream } from "../views/terminal/markdown.ts";
import type { Style } from "../views/terminal/style.ts";
import { oneLine } from "../views/terminal/text.ts";
import { leftOutWords } from "../views/words.ts";
import { stderr } from "./output.ts";
import { LiveArea } from "./terminal/live-area.ts";

/** Where nothing can be redrawn, a long wait is mentioned this often. */
const REMINDER_MS = 30_000;

/** Shows runs on standard error as they go: a line for each call and, in a terminal, what is under way. */
export class Progress {
  readonly #area = new LiveArea(
    stderr,
    () => [...this.#reply?.preview() ?? [], ...this.#waits(), ...this.footer()],
  );
  /** What each open step is doing, and each step that waits to be tried again. */
  readonly #states = new Map<Step, string>();
  /** When a call that was asked about could go on. Its time counts from then. */
  readonly #answeredAt = new WeakMap<Step, number>();
  #style = stderr.style;
  #reply: MarkdownStream | undefined;
  #reminder: Alarm | undefined;
  /** Lines kept back while a question is on the screen. */
  #held: string[] | undefined;
  #leftOut: string | undefined;

  /** Further rows for the foot of the live lines. */
  footer: () => string[] = () => [];

  /** With `formatter`, the lead's words are shown as they arrive. */
  constructor(private formatter?: (style: Style) => MarkdownStream) {}

  readonly observer: Observer = (event) => this.#hear(event);

  /** What a slow tool is doing. */
  readonly report = (text: string): void => {
    const call = [...this.#states.keys()].findLast((step) => step.kind === "tool");
    if (call && stderr.canRedraw) this.#states.set(call, text);
    else this.#print([oneLine(text, this.#style.width - 1)]);
  };

  /** Leaves the screen to a question about a call until the result is disposed of. */
  pause({ member, tool }: { member: string; tool: string }): Disposable {
    this.stop();
    const held = this.#held = [];
    return {
      [Symbol.dispose]: () => {
        for (const step of this.#states.keys()) {
          if (step.member === member && step.name === tool) this.#answeredAt.set(step, Date.now());
        }
        this.#held = undefined;
        this.#start();
        this.#print(held);
      },
    };
  }

  stop(): void {
    this.#reminder?.stop();
    this.#area.stop();
  }

  #start(): void {
    if (stderr.canRedraw) return this.#area.start();
    this.#reminder = new Alarm(REMINDER_MS, () => {
      this.#print(this.#waits());
      this.#start();
    });
  }

  #hear(event: RunEvent): void {
    switch (event.type) {
      case "run_began":
        this.#states.clear();
        return this.#start();
      case "run_ended":
        return this.stop();
      case "step_began":
        return this.#began(event.step);
      case "step_ended":
        return this.#ended(event.step);
      case "reasoning":
        return void this.#states.set(event.step, "thinking");
      case "text":
        return this.#said(event.step, event.text);
    }
  }

  #began(step: Step): void {
    this.#style = stderr.style;
    if (step.kind === "member") return;
    for (const other of this.#states.keys()) {
      if (other.endedAt !== null && other.parent === step.parent) this.#states.delete(other);
    }
    this.#states.set(step, step.kind === "model" ? "waiting" : "");
    const leftOut = step.kind === "model" && step.parent === 1 && leftOutWords(step);
    if (leftOut && leftOut !== this.#leftOut) this.#print([this.#style.dim(this.#leftOut = leftOut)]);
  }

  #said(step: ModelStep, text: string): void {
    this.#states.set(step, "writing");
    if (step.parent !== 1 || !this.formatter || !this.#reply && !text.trim()) return;
    this.#print(
      this.#reply ? this.#reply.add(text) : (this.#reply = this.formatter(this.#style)).add(text.trimStart()),
    );
  }

  #ended(step: Step): void {
    if (step.kind !== "model" || step.retryWaitMs === undefined) this.#states.delete(step);
    const reply = step.kind === "model" && step.parent === 1 ? this.#reply : undefined;
    if (reply) this.#reply = undefined;
    this.#print([...reply?.end() ?? [], ...ended(step, this.#style)]);
  }

  #waits(): string[] {
    const now = Date.now();
    return [...this.#states].map(([step, state]) =>
      step.kind === "model" && step.endedAt !== null
        ? retryWait(step, now, stderr.style)
        : underWay(step, state, now - (this.#answeredAt.get(step) ?? step.startedAt), stderr.style)
    );
  }

  #print(lines: string[]): void {
    if (this.#held) this.#held.push(...lines);
    else if (lines.length > 0) this.#area.print(lines);
  }
}

/** Progress that also streams the lead's words, formatted. Only for a terminal, as the parser takes time to load. */
export async function streamingProgress(): Promise<Progress> {
  const { MarkdownStream } = await import("../views/terminal/markdown.ts");
  return new Progress((style) => new MarkdownStream(style));
}
