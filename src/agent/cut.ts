// Cutting a conversation down: first old tool output, then old turns, and never the task.
import type { Message } from "../record/message.ts";
import type { Cut, LeftOut } from "../record/schema.ts";
import { sum, textsOf, tokensOf } from "./tokens.ts";

const OUTPUT_GONE = "[This output was left out to save room. Make the call again if you need it.]";
const SHORT_OUTPUT = 2 * OUTPUT_GONE.length;
const PROMPT_START = 1000;
const CALLS_RECAPPED = 6;
const RECAP_WIDTH = 80;

export const UNCUT: Cut = { shortened: 1, dropped: 1, task: 0 };

type Bulk = Pick<LeftOut, "messages" | "characters">;

const lengthOf = (texts: string[]): number => sum(texts, (text) => text.length);

/** Cuts one conversation, which may grow in the meantime. */
export class Cutter {
  readonly #shortForms = new WeakMap<Message, Message>();
  /** Running totals after the system message, so that a cut costs no more as the conversation grows. */
  readonly #bulks: Bulk[] = [{ messages: 0, characters: 0 }];

  /** An earlier prompt of over `maxPromptTokens` tokens is shortened as if it were tool output. */
  constructor(private messages: readonly Message[], private maxPromptTokens: number) {}

  /** What a request carries of the first `length` messages. */
  kept(cut: Cut, length = this.messages.length): Message[] {
    const kept = this.messages.slice(cut.dropped, length).map((_, i) => this.#at(cut.dropped + i, cut));
    const task = cut.task > 0 && cut.task < cut.dropped ? [this.messages[cut.task]!] : [];
    const gap = cut.dropped > 1 + task.length ? [this.#gap(cut)] : [];
    return [this.messages[0]!, ...task, ...gap, ...kept];
  }

  leftOut(cut: Cut): LeftOut | undefined {
    const total = { outputs: 0, ...this.#bulkBefore(cut.dropped) };
    if (cut.task > 0 && cut.task < cut.dropped) {
      total.messages--;
      total.characters -= lengthOf(textsOf(this.messages[cut.task]!));
    }
    for (let i = cut.dropped; i < cut.shortened; i++) {
      const whole = this.messages[i]!;
      const kept = textsOf(this.#at(i, cut));
      const lost = textsOf(whole).filter((text, place) => text !== kept[place]);
      total.characters += lengthOf(lost);
      total[whole.role === "tool" ? "outputs" : "messages"] += lost.length;
    }
    return total.outputs + total.messages > 0 ? total : undefined;
  }

  /** Shortens messages from the oldest on, short of `end`, until the request has at most `goal` tokens. */
  shorten(from: Cut, goal: number, end: number): Cut {
    const cut = { ...from };
    for (let size = this.size(cut); size > goal && cut.shortened < end;) {
      const i = cut.shortened++;
      if (i >= cut.dropped) size -= tokensOf(this.messages[i]!) - tokensOf(this.#at(i, cut));
    }
    return cut;
  }

  /** Likewise drops them. Results go with their calls. */
  drop(from: Cut, goal: number, end: number): Cut {
    const cut = { ...from };
    const splitsTurn = (): boolean => this.messages[cut.dropped]?.role === "tool";
    for (let size = this.size(cut); size > goal && cut.dropped < end || splitsTurn(); cut.dropped++) {
      if (cut.dropped !== cut.task) size -= tokensOf(this.#at(cut.dropped, cut));
    }
    return cut;
  }

  size(cut: Cut, length?: number): number {
    return sum(this.kept(cut, length), tokensOf);
  }

  #bulkBefore(end: number): Bulk {
    for (let i = this.#bulks.length; i < end; i++) {
      const [message, { messages, characters }] = [this.messages[i]!, this.#bulks[i - 1]!];
      const texts = textsOf(message);
      const count = message.role === "tool" ? texts.length : 1;
      this.#bulks.push({ messages: messages + count, characters: characters + lengthOf(texts) });
    }
    return this.#bulks[end - 1]!;
  }

  #at(i: number, { shortened, task }: Cut): Message {
    const message = this.messages[i]!;
    if (i >= shortened || i === task) return message;
    return this.#shortForms.getOrInsertComputed(message, () => this.#shortForm(message));
  }

  // A call's arguments stay whole, or the model would learn to write the placeholder into files.
  #shortForm(message: Message): Message {
    if (message.role === "tool") {
      const results = message.results.map((result) =>
        result.text.length > SHORT_OUTPUT ? { ...result, text: OUTPUT_GONE } : result
      );
      return { ...message, results };
    }
    if (message.role !== "user" || tokensOf(message) <= this.maxPromptTokens) return message;
    const start = message.text.slice(0, PROMPT_START).toWellFormed();
    return { role: "user", text: `${start}\n[The rest of this message was left out to save room.]` };
  }

  /** Stands for the dropped turns. It names their last calls, so that the model knows how far it got. */
  #gap({ dropped }: Cut): Message {
    const calls = this.messages.slice(Math.max(0, dropped - 2 * CALLS_RECAPPED), dropped)
      .flatMap((message) => message.role === "tool" ? message.results : [])
      .slice(-CALLS_RECAPPED)
      .map(({ call, failed }) =>
        `${failed ? "failed" : "done"}: ${
          `${call.name} ${call.arguments}`.slice(0, RECAP_WIDTH).toWellFormed()
        }`
      );
    const recap = calls.length > 0 ? ` Their last calls:\n${calls.join("\n")}` : "";
    return { role: "user", text: `[Earlier turns were left out to save room.${recap}]` };
  }
}
