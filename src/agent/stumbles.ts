import { isCallInText } from "../analysis/text-call.ts";
import { Failed, type FailureCode } from "../record/failure.ts";
import type { Reply } from "../record/model-step.ts";
import type { ToolStep } from "../record/tool-step.ts";

const MOST_NEW_ASKS = 2;
const WARN_AFTER_STALE_TURNS = 2;
const MOST_STALE_TURNS = 5;

/** Notices a model that is getting nowhere. It gives a note to send it, and in the end stops it. */
export class Stumbles {
  #newAsks = 0;
  #staleTurns = 0;
  /** The latest output of each call that has been made. */
  readonly #outputs = new Map<string, string>();

  constructor(private toolNames: string[]) {}

  /** The provider could not parse the model's tool call. Undefined once asking again has not helped. */
  afterUnparsedCall(): string | undefined {
    if (++this.#newAsks > MOST_NEW_ASKS) return undefined;
    return "Your tool call could not be parsed. Make it again, with valid JSON arguments.";
  }

  /** Undefined where a reply without calls is an answer. */
  afterText({ text, cutOff }: Reply): string | undefined {
    if (isCallInText(text, this.toolNames)) {
      const note =
        "You wrote a tool call as text, so nothing ran. Make it as a real tool call, or answer in words.";
      return this.#askAgain(
        note,
        "PARSE_ERROR",
        "keeps writing tool calls as text. Use one that supports tools",
      );
    }
    if (text.trim()) return undefined;
    return cutOff
      ? this.#askAgain(
        "Your reply was cut off. Be briefer.",
        "RESOURCE_EXHAUSTED",
        "has no room for its reply. Raise IVRALO_CONTEXT",
      )
      : this.#askAgain(
        "Your reply was empty. Call a tool or give your answer.",
        "PARSE_ERROR",
        "keeps replying with nothing. Try another",
      );
  }

  /** A turn is stale where each call was made before and came out the same, which catches circles too. */
  afterCalls(steps: ToolStep[]): string | undefined {
    this.#newAsks = 0;
    const repeats = steps.filter(({ name, args, shown }) => {
      const call = name + JSON.stringify(args);
      const isRepeat = this.#outputs.get(call) === shown;
      this.#outputs.set(call, shown);
      return isRepeat;
    });
    this.#staleTurns = repeats.length === steps.length ? this.#staleTurns + 1 : 0;
    if (this.#staleTurns >= MOST_STALE_TURNS) {
      throw new Failed(
        "RESOURCE_EXHAUSTED",
        `The model repeated the same ${steps[0]?.name} call with the same result, so it was stopped. ` +
          "Reword the task, or try another model.",
      );
    }
    if (this.#staleTurns !== WARN_AFTER_STALE_TURNS) return undefined;
    return "You are repeating calls whose results you have. Do something else, or give your answer.";
  }

  #askAgain(note: string, code: FailureCode, complaint: string): string {
    if (++this.#newAsks > MOST_NEW_ASKS) throw new Failed(code, `The model ${complaint}.`);
    return note;
  }
}
