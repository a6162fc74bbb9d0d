// Finds what the claims of an answer rest on. It asks no model, and the same record gives the same result.
import type { Thread } from "../../record/thread.ts";
import { type Claim, type Span, spanOf, within } from "./claim.ts";
import { Examiner } from "./examiner.ts";
import { figuresIn, isQuantity } from "./numbers.ts";
import { claimedFigures } from "./statements.ts";
import { plain } from "./words.ts";

export type { Citation, Claim, Nearest, Shortfall, Span, Verdict } from "./claim.ts";

/**
 * The verdict on `claim`, or none if the answer does not have those words. Without `claim`: on each number
 * of the answer and each sentence that has none, in order and without overlaps.
 */
export function explain(thread: Thread, claim?: string): Claim[] {
  const examiner = new Examiner(thread);
  if (claim === undefined) return examiner.sentences.flatMap((sentence) => examiner.claimsOf(sentence));
  const span = locate(claim, examiner) ?? locateNumber(claim.trim(), examiner);
  return span ? [examiner.claimAt(span)] : [];
}

/** The unsupported numbers that are worth a warning. Each takes a search, so they come one at a time. */
export function* unsupportedNumbers(thread: Thread): Generator<string> {
  // Without tools, the model answers from what it knows, and nobody takes that for a reading.
  const usedTools = [thread.run, ...thread.earlier].some(({ steps }) =>
    steps.some(({ kind }) => kind === "tool")
  );
  if (!usedTools) return;
  const examiner = new Examiner(thread);
  for (const sentence of examiner.sentences) yield* examiner.doubtfulNumbers(sentence);
}

/** Where the answer has these words, whatever their case, spacing and emphasis: "12" is not in "120". */
function locate(claim: string, { answer, sentences }: Examiner): Span | undefined {
  const pieces = plain(claim).replace(/[*`]/g, "").replace(/’/g, "'").match(/\w+|\S/g);
  if (!pieces) return undefined;
  const words = pieces.map(RegExp.escape).join("[\\s*`]*");
  const text = plain(answer).replace(/’/g, "'");
  const whole = new RegExp(`(?<!\\d[.,]?(?=\\d))${words}(?!(?<=\\d)[.,]?\\d)`, "g");
  const spans = [...text.matchAll(whole)].map(spanOf);
  const claimed = sentences.flatMap((sentence) =>
    claimedFigures(sentence).map((figure) => within(sentence, figure))
  );
  return spans.find((span) => claimed.some(({ start }) => start === span.start)) ?? spans[0];
}

/** Where the answer has this number in another spelling: `27,600` for `27600`. */
function locateNumber(claim: string, { sentences }: Examiner): Span | undefined {
  const [asked] = figuresIn(claim).filter(isQuantity);
  if (!asked || asked.text !== claim.replace(/^[-+$€£₺]+/, "")) return undefined;
  const values = [asked.value, asked.otherValue ?? asked.value].map((value) => value * asked.scale);
  const figures = sentences.flatMap((sentence) =>
    claimedFigures(sentence).filter(isQuantity).map((figure) => ({ ...figure, ...within(sentence, figure) }))
  );
  return values.flatMap((wanted) => figures.filter(({ value, scale }) => value * scale === wanted))[0];
}
