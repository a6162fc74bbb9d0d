// Finds what the claims of an answer rest on. It asks no model, and the same record gives the same result.
import type { Thread } from "../../record/thread.ts";
import { type Claim, overlaps, type Span, spanOf, type Support, within } from "./claim.ts";
import { type Evidence, gatherEvidence } from "./evidence.ts";
import { explainFigure } from "./explain-figure.ts";
import { explainWords } from "./explain-words.ts";
import { isDistinctive, standsPlainly } from "./matching.ts";
import { figuresIn, isQuantity, isWhen, numberWordsIn } from "./numbers.ts";
import { claimsSuccess } from "./outcomes.ts";
import type { Claimed } from "./spellings.ts";
import { claimedFigures, clauseOf, type Sentence, sentencesOf, termsAround, termsOf } from "./statements.ts";
import { isNumeric, plain, wordsIn } from "./words.ts";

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

/** A sentence with fewer words than this, such as "Done.", claims nothing that could be checked. */
const MIN_WORDS = 3;
/** One word fewer is enough where it says what something is: "The database is MySQL." */
const STATES = /\b(?:is|are|was|were|uses?|has|have)\b|: \S/;
/** A quoted claim with no more words than this besides its number, such as "30 seconds", is that number. */
const MAX_WORDS_WITH_A_NUMBER = 1;
const TELLS_OF_EDIT =
  /\b(?:set|chang|updat|rais|lower|add|wrote|creat|bump|increas|reduc|replac|now\b|ayarla|degistir|guncelle|ekle|yaz|cikar)/;

class Examiner {
  readonly answer: string;
  readonly sentences: Sentence[];
  #evidence: Evidence | undefined;

  constructor(private thread: Thread) {
    this.answer = thread.run.answer ?? "";
    this.sentences = sentencesOf(this.answer);
  }

  get evidence(): Evidence {
    return this.#evidence ??= gatherEvidence(this.thread);
  }

  claimsOf(sentence: Sentence): Claim[] {
    if (sentence.isAside) return [];
    const figures = claimedFigures(sentence);
    if (figures.length > 0) return figures.map((figure) => this.#number(sentence, figure));
    const fewest = STATES.test(sentence.text) ? MIN_WORDS - 1 : MIN_WORDS;
    const saysEnough = wordsIn(sentence.text).length >= fewest || claimsSuccess(sentence.text);
    return saysEnough && !sentence.text.endsWith(":") ? [this.claimAt(sentence)] : [];
  }

  *doubtfulNumbers(sentence: Sentence): Generator<string> {
    if (sentence.isAside) return;
    const { text } = sentence;
    const stems = [...termsOf(text).keys()].filter((stem) => !isNumeric(stem));
    for (const figure of claimedFigures(sentence)) {
      if (figure.kind === "code" || standsPlainly(figure, text, stems, this.evidence.shown)) continue;
      const { verdict, nearest } = this.#number(sentence, figure);
      const isExcused = nearest?.shortfall === "other_subject" ||
        nearest?.shortfall === "own_words" && TELLS_OF_EDIT.test(plain(text));
      if (verdict === "unsupported" && !isExcused) yield figure.text;
    }
  }

  claimAt(span: Span): Claim {
    const text = this.answer.slice(span.start, span.end);
    const figures = this.sentences.filter((sentence) => overlaps(sentence, span))
      .flatMap((sentence) => this.#figuresAt(sentence, span).map((figure) => ({ sentence, figure })));
    const numbers = figures.map(({ sentence, figure }) => ({ figure, ...this.#number(sentence, figure) }));
    const words = wordsIn(text).filter((word) =>
      !isNumeric(word.stem) && !numbers.some((number) => overlaps(number, within(span, word)))
    );
    const isNumber = numbers.length > 0 && words.length <= MAX_WORDS_WITH_A_NUMBER;
    const support = isNumber ? weakest(numbers) : this.#sentence(text, numbers);
    return { kind: isNumber ? "number" : "sentence", text, start: span.start, end: span.end, ...support };
  }

  /** The figures that a quoted claim means. It may be a number in words, or just the year of a date. */
  #figuresAt(sentence: Sentence, span: Span): Claimed[] {
    const local = { start: span.start - sentence.start, end: span.end - sentence.start };
    const text = sentence.text.slice(Math.max(0, local.start), local.end);
    const figures = claimedFigures(sentence).filter((figure) => overlaps(figure, local));
    const isPartOfDate = figures.some(({ kind, text: date }) => kind === "date" && date.length > text.length);
    if (figures.length > 0 && !isPartOfDate) return figures;
    return [...figuresIn(text), ...numberWordsIn(text)].filter((figure) =>
      isPartOfDate || figure.text === text
    )
      .map((figure) => ({ ...figure, ...within(local, figure) }));
  }

  #number(sentence: Sentence, figure: Claimed): Claim {
    const { text } = sentence;
    const around = termsAround(text, figure, clauseOf(text, figure, claimedFigures(sentence)));
    // A bare "42" is about whatever was asked.
    const terms = around.size > 0 ? around : termsOf(this.thread.run.prompt.slice(0, 300));
    const found = explainFigure(figure, text, terms, this.evidence);
    const isOpen = found.verdict === "unsupported" && found.nearest?.shortfall !== "failed";
    const support = isOpen && asOwnCount(figure, sentence) || found;
    return { kind: "number", text: figure.text, ...within(sentence, figure), ...support };
  }

  /** A sentence stands or falls with its quantities, and otherwise by its words. */
  #sentence(text: string, numbers: (Support & { figure: Claimed })[]): Support {
    const quantities = numbers.filter(({ figure }) => !isWhen(figure));
    const byWords = explainWords(text, termsOf(text), this.evidence);
    if (quantities.length === 0) return byWords;
    const byNumbers = weakest(quantities);
    const isDecisive = byNumbers.verdict !== "found" ||
      quantities.some(({ figure }) => isDistinctive(figure));
    return isDecisive ? byNumbers : byWords;
  }
}

/** "3 files changed:" may count the list that follows it. */
function asOwnCount(figure: Claimed, sentence: Sentence): Support | undefined {
  if (!isQuantity(figure) || figure.value === 0 || !sentence.listed().includes(figure.value)) {
    return undefined;
  }
  return {
    verdict: "derived",
    sources: [],
    formula: `count of the items that the answer lists = ${figure.value}`,
  };
}

/** Several numbers together are as good as the least well supported of them. */
function weakest(parts: Support[]): Support {
  const order = ["unsupported", "derived", "found", "from_prompt"];
  const sorted = parts.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
  const { verdict = "unsupported", sources = [], formula, nearest } = sorted[0] ?? {};
  if (verdict !== "found") return { verdict, sources, formula, nearest };
  const all = sorted.filter((part) => part.verdict === "found").flatMap((part) =>
    part.sources.slice(0, parts.length > 1 ? 1 : undefined)
  );
  const byLine = Map.groupBy(all, ({ run, step, line, text }) => `${run} ${step} ${line} ${text}`);
  const merged = [...byLine.values()].map((same) => ({
    ...same[0]!,
    marks: same.flatMap(({ marks }) => marks),
  }));
  return { verdict, sources: merged };
}
