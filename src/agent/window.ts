import { Failed } from "../base/errors.ts";
import type { Model } from "../models/model.ts";
import { type Conversation, cutAt } from "../record/context.ts";
import { Cutter, isCutOffAnswer, UNCUT } from "../record/cut.ts";
import { sum, tokensIn, tokensOf, tokensOfReply } from "../record/message.ts";
import type { Cut, LeftOut, ModelStep, Reply, ToolSpec } from "../record/schema.ts";
import { thousands } from "../views/format.ts";

const REPLY_TOKENS = { min: 200, max: 32_000 };
const OUTPUT_CHARACTERS = { min: 200, max: 50_000 };
/** However small the request that overflowed, the next run has this many tokens to work in. */
const MIN_SPACE_AFTER_OVERFLOW = 2000;

/** Keeps one member's requests within its model's window. Sizes are in guessed tokens. */
export class ContextWindow {
  readonly #cutter: Cutter;
  readonly #window: number;
  readonly #schemas: number;
  /** The system message and the task, which are never cut. */
  readonly #fixed: number;
  /** Real tokens for each guessed one. */
  #scale = 1;
  #spaceAfterOverflow = Infinity;
  #cut = UNCUT;
  #leftOut: LeftOut | undefined;
  #size = 0;
  /** How many of the conversation's messages `#size` accounts for. */
  #taken = 0;

  /** Throws where the window cannot hold even the task. */
  constructor(private conversation: Conversation, tools: ToolSpec[], model: Model) {
    const { messages, task } = conversation;
    const [instructions, asked] = [tokensOf(messages[0]!), tokensOf(messages[task]!)];
    this.#window = model.window ?? Infinity;
    this.#schemas = tokensIn(JSON.stringify(tools));
    this.#fixed = instructions + asked;
    this.#cutter = new Cutter(messages, model.window);
    checkRoom(model, instructions + this.#schemas, asked);
    this.#goOnFromEarlierRun(model);
  }

  /** What a new request must leave out. That is the same as for the last one, unless it no longer fits. */
  fit({ n }: ModelStep): LeftOut | undefined {
    this.conversation.readTo(n);
    const { messages } = this.conversation;
    while (this.#taken < messages.length) this.#size += tokensOf(messages[this.#taken++]!);
    if (this.#size > this.#fixed + this.#space()) this.#cutDown(this.#space());
    const cut = { ...this.#cut, of: messages.length };
    return this.#leftOut && { ...this.#leftOut, cut };
  }

  /** Corrects the guesses by the provider's count for a request of this `size`. */
  learn({ usage }: ModelStep, size = this.#size): void {
    if (!usage) return;
    const scale = usage.input / (size + this.#schemas);
    // Some servers count only what their cache did not hold.
    this.#scale = scale < 0.5 ? 1 : scale;
  }

  /** How many characters of output each of a reply's calls may bring. */
  room(reply: Reply): number {
    // A character for each token that is left: dense output just fits, and usual output takes a third.
    // A very long reply is dropped before its results are.
    const left = Math.max(this.#space() - tokensOfReply(reply), this.#space() / 2);
    const share = Math.floor(left / Math.max(1, reply.calls.length));
    return Math.max(OUTPUT_CHARACTERS.min, Math.min(OUTPUT_CHARACTERS.max, share));
  }

  /** What the turns may take, beside the fixed parts and the reply. */
  #space(): number {
    const free = this.#window / this.#scale - this.#schemas - this.#fixed;
    const reply = Math.min(this.#window / 4, REPLY_TOKENS.max) / this.#scale;
    return Math.min(Math.max(free - reply, free / 2), this.#spaceAfterOverflow);
  }

  /** Frees half or more of `space` at once, because each cut costs the provider's cache of the prompt. */
  #cutDown(space: number): void {
    const { messages, task } = this.conversation;
    const cutter = this.#cutter;
    const { shortened, dropped } = this.#cut;
    const latestTurn = Math.max(task, messages.findLastIndex(({ role }) => role === "assistant"));
    const unseen = isCutOffAnswer(messages[latestTurn]) ? latestTurn + 1 : latestTurn;
    const latest = Math.min(space, sum(messages.slice(Math.max(unseen, task + 1)), tokensOf));
    const filled = (share: number): number => this.#fixed + latest + (space - latest) * share;

    let cut = cutter.shorten({ shortened, dropped, task }, filled(1 / 3), unseen);
    if (cutter.size(cut) > filled(1 / 2)) cut = cutter.drop(cut, filled(1 / 3), latestTurn);
    // The model has not seen what came of its latest turn, so that eats into the reply's room before it goes.
    const limit = Math.max(filled(1), (this.#window - REPLY_TOKENS.min) / this.#scale - this.#schemas);
    cut = cutter.drop(cut, limit, latestTurn);
    if (cutter.size(cut) > limit && messages[latestTurn + 1]?.role === "tool") {
      const resultsAlone: Cut = { ...cut, dropped: latestTurn + 2, quotes: true };
      if (cutter.size(resultsAlone) <= limit) return this.#use(resultsAlone);
    }
    this.#use(cutter.drop(cutter.shorten(cut, limit, messages.length), limit, messages.length));
  }

  #use(cut: Cut): void {
    this.#cut = cut;
    this.#leftOut = this.#cutter.leftOut(cut);
    this.#size = this.#cutter.size(cut);
    this.#taken = this.conversation.messages.length;
  }

  /** Cuts where the run before did, so that the prompt's start stays the same; deeper after an overflow. */
  #goOnFromEarlierRun(model: Model): void {
    const { lastRequest, messages } = this.conversation;
    if (lastRequest?.messages !== messages) return;
    const { step, length } = lastRequest;
    const isSameWindow = step.name === model.id && step.window === model.window;
    if (!isSameWindow && !(step.overflow && model.window === undefined)) return;

    this.#use(cutAt(lastRequest));
    const size = this.#cutter.size(this.#cut, length);
    this.learn(step, size);
    if (!step.overflow) return;
    const tooMuch = Math.max(0, size - this.#fixed);
    this.#cutDown(Math.min(tooMuch, this.#space()));
    this.#spaceAfterOverflow = Math.max(MIN_SPACE_AFTER_OVERFLOW, tooMuch * 3 / 4);
  }
}

function checkRoom({ id, window = Infinity }: Model, setUp: number, task: number): void {
  const left = window - REPLY_TOKENS.min - setUp;
  if (task <= left) return;
  const limit = `${id} has a window of ${thousands(window)}`;
  throw new Failed(
    "RESOURCE_EXHAUSTED",
    left < REPLY_TOKENS.min
      ? `The instructions (with any AGENTS.md) and the tool schemas take about ${thousands(setUp)} tokens, ` +
        `and ${limit}. Raise IVRALO_CONTEXT, or use a model with a larger window.`
      : `The task is too large: it takes about ${thousands(task)} tokens, and ${limit}, of which ` +
        `${thousands(left)} are free. Put its bulk in a file for the model to read, or raise IVRALO_CONTEXT.`,
  );
}
