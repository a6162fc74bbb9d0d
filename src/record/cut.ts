// Cutting a conversation down: first old tool output, then old turns, and never the task. A step stores only
// the places of its cut, so what stands in for the rest is part of the record's format.
import { slice } from "../base/text.ts";
import { type CallResult, contentOf, type Message, sum, textOf, textsOf, tokensOf } from "./message.ts";
import type { Cut, LeftOut } from "./schema.ts";

const OUTPUT_GONE = "[This output was left out to save room. Make the call again if you need it.]";
const SHORT_OUTPUT = 2 * OUTPUT_GONE.length;
const KEPT_CHARACTERS = 1000;
const CALLS_RECAPPED = 6;
const RECAP_WIDTH = 80;
/** What is assumed of an unknown window, only to tell which earlier prompts are very long. */
const USUAL_WINDOW = 32_000;

export const UNCUT: Cut = { shortened: 1, dropped: 1, task: 0 };

type Bulk = Pick<LeftOut, "messages" | "characters">;

const lengthOf = (texts: string[]): number => sum(texts, (text) => text.length);

/** Cuts one conversation, which may grow in the meantime. */
export class Cutter {
  /** Running totals after the system message, so that a cut costs no more as the conversation grows. */
  readonly #bulks: Bulk[] = [{ messages: 0, characters: 0 }];

  /** An earlier prompt that takes over a quarter of the window is shortened as if it were tool output. */
  constructor(private messages: readonly Message[], private window = USUAL_WINDOW) {}

  /** What a request carries of the first `length` messages. */
  kept(cut: Cut, length = this.messages.length): Message[] {
    const kept = this.messages.slice(cut.dropped, length).map((_, i) => this.#at(cut.dropped + i, cut));
    const task = cut.task > 0 && cut.task < cut.dropped ? [this.messages[cut.task]!] : [];
    const gap = cut.dropped > 1 + task.length ? [this.#gap(cut)] : [];
    return [this.messages[0]!, ...task, ...gap, ...kept];
  }

  leftOut(cut: Cut): LeftOut | undefined {
    const total = { outputs: 0, ...this.#bulkBefore(cut.dropped) };
    const spared = [
      ...cut.task > 0 && cut.task < cut.dropped ? [cut.task] : [],
      ...cut.quotes ? [cut.dropped - 1] : [],
    ]
      .flatMap((i) => textsOf(this.messages[i]!));
    total.messages -= spared.length;
    total.characters -= lengthOf(spared);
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
    const isLong = (message.role === "user" || isCutOffAnswer(message)) &&
      tokensOf(message) > this.window / 4;
    return isLong || message.role === "tool" ? shortForms.getOrInsertComputed(message, shortForm) : message;
  }

  /** Stands for the dropped turns. It names their last calls, so that the model knows how far it got. */
  #gap({ dropped, quotes }: Cut): Message {
    const turns = this.messages.slice(Math.max(1, dropped - 2 * CALLS_RECAPPED), dropped);
    const quoted = quotes ? resultsOf(turns.at(-1)!) : [];
    const calls = turns.flatMap(resultsOf).slice(-Math.max(CALLS_RECAPPED, quoted.length)).map((result) => {
      const { call, failed } = result;
      const line = `${failed ? "failed" : "done"}: ${
        slice(`${call.name} ${call.arguments}`, 0, RECAP_WIDTH)
      }`;
      return quoted.includes(result) ? `${line}\n<tool_output>\n${textOf(result)}\n</tool_output>` : line;
    });
    const recap = calls.length > 0 ? ` Their last calls:\n${calls.join("\n")}` : "";
    const content = contentOf(`[Earlier turns were left out to save room.${recap}]`);
    return { from: turns[0]!.from, role: "user", content, quotes: quoted };
  }
}

/** The model needs only the end of such an answer to go on with it. */
export function isCutOffAnswer(message: Message | undefined): boolean {
  return message?.role === "assistant" && message.reply.cutOff === true && message.reply.calls.length === 0;
}

/** The tool results that a message holds, as such or in a note. */
export function resultsOf(message: Message): CallResult[] {
  return message.role === "tool" ? message.results : message.role === "user" && message.quotes || [];
}

const shortForms = new WeakMap<Message, Message>();

// A call's arguments stay whole, or the model would learn to write the placeholder into files.
function shortForm(message: Message): Message {
  if (message.role === "assistant") {
    const { text } = message.reply;
    const end = slice(text, Math.max(0, text.length - KEPT_CHARACTERS));
    return {
      ...message,
      reply: { text: `[The start of this reply was left out to save room.]\n${end}`, calls: [] },
    };
  }
  if (message.role !== "tool") {
    const start = slice(textOf(message), 0, KEPT_CHARACTERS);
    return {
      ...message,
      content: contentOf(`${start}\n[The rest of this message was left out to save room.]`),
    };
  }
  const results = message.results.map((result) =>
    textOf(result).length > SHORT_OUTPUT
      ? { ...result, content: contentOf(OUTPUT_GONE), step: undefined }
      : result
  );
  return { ...message, results };
}
