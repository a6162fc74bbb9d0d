import { isCallInText } from "../analysis/text-call.ts";
import { Failed, type FailureCode } from "../base/errors.ts";
import { callKey } from "../record/call.ts";
import type { Reply, ToolStep } from "../record/schema.ts";

const MAX_REPROMPTS = 2;

/** A reply's calls, and what came of them. */
interface Turn {
  calls: string;
  results: string;
}

/** The ways of going round in circles: each turn is like the one `period` before it, `max` times in a row. */
const LOOPS = [
  { period: 1, sameResults: true, max: 5 },
  { period: 2, sameResults: true, max: 16 },
  // Output with a time in it never repeats. Waiting for something looks the same, so this one is patient.
  { period: 1, sameResults: false, max: 40 },
];

/** Notices a model that is getting nowhere. It gives a note to send it, and in the end stops it. */
export class LoopGuard {
  #reprompts = 0;
  /** The latest first. */
  #turns: Turn[] = [];
  readonly #loops = LOOPS.map((loop) => ({ ...loop, repeats: 0 }));

  constructor(private toolNames: string[]) {}

  /** Undefined once asking again has not helped. */
  afterUnparsedReply(): string | undefined {
    if (++this.#reprompts > MAX_REPROMPTS) return undefined;
    return "Your reply could not be parsed. If it was a tool call, make it again with valid JSON arguments.";
  }

  /** Undefined where all is well, so that a reply without calls is an answer. */
  afterReply({ text, calls, cutOff }: Reply, steps: ToolStep[]): string | undefined {
    if (cutOff && (calls.length > 0 || !text.trim())) {
      const complaint = "has no room for its reply. Raise IVRALO_CONTEXT, or ask for less at a time";
      return this.#askAgain("Your reply was cut off. Do less at a time.", "RESOURCE_EXHAUSTED", complaint);
    }
    if (cutOff) {
      const note = "Your reply was cut off. Go on from exactly where it stopped, and repeat nothing.";
      const complaint =
        "kept running out of room before its answer was whole. Ask for a shorter one, or go on with `ivralo run -c`";
      return this.#askAgain(note, "RESOURCE_EXHAUSTED", complaint);
    }
    if (calls.length === 0 && isCallInText(text, this.toolNames)) {
      const note =
        "You wrote a tool call as text, so nothing ran. Make it as a real tool call, or answer in words.";
      return this.#askAgain(
        note,
        "PARSE_ERROR",
        "keeps writing tool calls as text. Use one that supports tools",
      );
    }
    if (calls.length === 0 && !text.trim()) {
      const note = "Your reply was empty. Call a tool or give your answer.";
      return this.#askAgain(note, "PARSE_ERROR", "keeps replying with nothing. Try another");
    }
    this.#reprompts = 0;
    return steps.length > 0 ? this.#afterCalls(steps) : undefined;
  }

  #afterCalls(steps: ToolStep[]): string | undefined {
    const turn = { calls: steps.map(callKey).join(), results: steps.map(({ shown }) => shown).join("\n") };
    for (const loop of this.#loops) {
      const before = this.#turns[loop.period - 1];
      const isRepeat = before?.calls === turn.calls && (!loop.sameResults || before.results === turn.results);
      loop.repeats = isRepeat ? loop.repeats + 1 : 0;
    }
    this.#turns = [turn, ...this.#turns.slice(0, 1)];

    if (this.#loops.some(({ repeats, max }) => repeats >= max)) {
      throw new Failed(
        "RESOURCE_EXHAUSTED",
        `The model repeated the same ${steps[0]?.name} call and got no further, so it was stopped. ` +
          "Reword the task, or try another model.",
      );
    }
    if (!this.#loops.some(({ repeats, max }) => repeats === Math.floor(max / 2))) return undefined;
    return "You are repeating calls whose results you have. Do something else, or give your answer.";
  }

  #askAgain(note: string, code: FailureCode, complaint: string): string {
    if (++this.#reprompts > MAX_REPROMPTS) throw new Failed(code, `The model ${complaint}.`);
    return note;
  }
}
