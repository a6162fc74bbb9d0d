import { now, Timeout } from "../base/time.ts";
import type { ModelStep, Step } from "../record/schema.ts";
import type { SessionListener } from "../session/events.ts";
import type { ApprovalRequest, Consent } from "../tools/toolbox.ts";
import { ended, retryWait, underWay } from "../views/terminal/activity.ts";
import { renderChanges } from "../views/terminal/changes.ts";
import type { MarkdownStream } from "../views/terminal/markdown.ts";
import type { Style } from "../views/terminal/style.ts";
import { oneLine } from "../views/terminal/text.ts";
import { leftOutWords } from "../views/words.ts";
import { askForApproval, showProjectEvent } from "./events.ts";
import { askLine } from "./input.ts";
import { stderr } from "./output.ts";

/** Where nothing can be redrawn, a long wait is mentioned this often. */
const REMINDER_MS = 30_000;
const MAX_CHANGES_SHOWN = 8;

/** Shows runs on standard error as they go: a line for each call and, in a terminal, what is under way. */
export class Progress {
  readonly #area = new LiveArea(
    () => [...this.#reply?.preview() ?? [], ...this.#waits(), ...this.footer()],
  );
  /** What each open step is doing, and each step that waits to be tried again. */
  readonly #states = new Map<Step, string>();
  /** When a call that was asked about could go on. Its time counts from then. */
  readonly #answeredAt = new WeakMap<Step, number>();
  #style = stderr.style;
  #reply: MarkdownStream | undefined;
  #reminder: Timeout | undefined;
  /** Lines kept back while a question is on the screen. */
  #held: string[] | undefined;
  #leftOut: string | undefined;

  /** Further rows for the foot of the live lines. */
  footer: () => string[] = () => [];
  /** Reads the answer to a question. */
  askLine = askLine;

  /** With `formatter`, the lead's words are shown as they arrive. */
  constructor(private formatter?: (style: Style) => MarkdownStream) {}

  stop(): void {
    this.#reminder?.stop();
    this.#area.stop();
  }

  #start(): void {
    if (stderr.canRedraw) return this.#area.start();
    this.#reminder = new Timeout(REMINDER_MS, () => {
      this.#print(this.#waits());
      this.#start();
    });
  }

  readonly listener: SessionListener = (event) => {
    switch (event.type) {
      case "run_began":
        this.#states.clear();
        return this.#start();
      case "run_ended":
        this.stop();
        return this.#print(
          renderChanges(event.run, MAX_CHANGES_SHOWN, "see ivralo changes, ivralo undo", stderr.style),
        );
      case "step_began":
        return this.#began(event.step);
      case "step_ended":
        return this.#ended(event.step);
      case "reasoning":
        return void this.#states.set(event.step, "thinking");
      case "text":
        return this.#said(event.step, event.text);
      case "progress":
        if (stderr.canRedraw) return void this.#states.set(event.step, event.text);
        return this.#print([oneLine(event.text, this.#style.width - 1)]);
      case "output":
        return void this.#states.set(event.step, event.text.trimEnd().split(/[\r\n]/).at(-1)!);
      case "approval":
        return void this.#ask(event).then(event.answer);
      default:
        return showProjectEvent(event);
    }
  };

  /** Leaves the screen to the question until it is answered. */
  async #ask(request: ApprovalRequest): Promise<Consent> {
    this.stop();
    const held = this.#held = [];
    const consent = await askForApproval(request, this.askLine);
    this.#answeredAt.set(request.step, now());
    this.#held = undefined;
    if (!request.signal.aborted) this.#start();
    this.#print(held);
    return consent;
  }

  #began(step: Step): void {
    this.#style = stderr.style;
    if (step.kind !== "model" && step.kind !== "tool") return;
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
    // An answer that was cut off goes on in the next reply, maybe in the middle of a word or a block of code.
    const goesOn = step.kind === "model" && !step.failure && step.reply?.cutOff &&
      step.reply.calls.length === 0;
    const reply = step.n === 1 || step.kind === "model" && step.parent === 1 && !goesOn
      ? this.#reply
      : undefined;
    if (reply) this.#reply = undefined;
    this.#print([...reply?.end() ?? [], ...ended(step, this.#style)]);
  }

  #waits(): string[] {
    const time = now();
    return [...this.#states].map(([step, state]) =>
      step.kind === "model" && step.endedAt !== null
        ? retryWait(step, time, stderr.style)
        : underWay(step, state, time - (this.#answeredAt.get(step) ?? step.startedAt), stderr.style)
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

const REDRAW_MS = 80;

/** Rows at the foot of a terminal that are drawn again as things change, beneath what is printed for good. */
class LiveArea {
  #drawn = "";
  #timer: ReturnType<typeof setInterval> | undefined;

  /** Each of `rows` must fit the terminal's width. */
  constructor(private rows: () => string[]) {}

  start(): void {
    this.#timer ??= setInterval(() => this.print([]), REDRAW_MS);
    Deno.unrefTimer(this.#timer);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.print([]);
  }

  print(lines: string[]): void {
    // The cursor cannot go back up to a row that has scrolled away.
    const rows = this.#timer === undefined
      ? []
      : this.rows().slice(-Math.max(1, Deno.consoleSize().rows - 2));
    const live = rows.map((row) => `${row}\n`).join("");
    if (lines.length === 0 && live === this.#drawn) return;
    const erase = this.#drawn && `\r\x1b[${this.#drawn.split("\n").length - 1}A\x1b[J`;
    stderr.write(erase + lines.map((line) => `${line}\n`).join("") + live);
    this.#drawn = live;
  }
}
