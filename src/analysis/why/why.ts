// Finds what the claims of an answer rest on. It asks no model, and the same record gives the same result.
import type { Thread } from "../../record/thread.ts";
import {
  type Candidate,
  type Claim,
  overlaps,
  type Span,
  spanOf,
  type Support,
  UNCHECKED,
  within,
} from "./claim.ts";
import { Evidence } from "./evidence.ts";
import { actionClaims } from "./explain-action.ts";
import { changeClaims, explainEdit } from "./explain-change.ts";
import { checkClaims } from "./explain-check.ts";
import { figureClaim } from "./explain-figure.ts";
import { isLineReference } from "./explain-line.ts";
import { nameClaims } from "./explain-name.ts";
import { citeDifferences, explainWords } from "./explain-words.ts";
import { STATES } from "./lexicon.ts";
import { figuresIn, isQuantity, isWhen, numberWordsIn } from "./numbers.ts";
import { claimedFigures, isUnreal, type Sentence, sentencesOf } from "./statements.ts";
import { isNumeric, plain, wordsIn } from "./words.ts";

export type { Citation, Claim, Kind, Nearest, Shortfall, Span, Verdict } from "./claim.ts";

/**
 * For a whole answer, so many of the latest characters of output are compared word by word. Older output is
 * searched only for the very name or number, which keeps the time from growing with claims times output.
 */
const REACH = 200_000;

/**
 * The verdict on `claim`, or none if the answer does not have those words. Without `claim`: on each claim
 * of the answer and each sentence that has none, in order and without overlaps.
 */
export function explain(thread: Thread, claim?: string): Claim[] {
  const examiner = new Examiner(thread, claim === undefined ? REACH : Infinity);
  if (claim === undefined) return examiner.sentences.flatMap((sentence) => examiner.claimsOf(sentence));
  const span = locate(claim, examiner) ?? locateNumber(claim.trim(), examiner);
  return span ? [examiner.claimAt(span)] : [];
}

/** Each problem takes a full search, and nobody reads more of one kind than this. */
const MAX_PROBLEMS = 10;

/** The first claims of each kind that `explain` calls unsupported, without the work of finding the others' sources. */
export function problemsOf(thread: Thread): Claim[] {
  return new Examiner(thread, REACH).problems();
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

/** A sentence with fewer words than this, such as "Done.", claims nothing, unless it says what something is. */
const MIN_WORDS = 3;
/** A quoted claim with no more words than this besides a number or a name, such as "30 seconds", is just that. */
const MAX_WORDS_BESIDE = 1;
/** A line with so many words is a sentence, which another may reword. */
const PROSE = /(?:(?:^| )[a-z]{2,}(?= |\.$).*?){5}/i;

/** A longer sentence says more than its numbers. */
const MAX_WORDS_OF_A_READING = 10;

class Examiner {
  readonly answer: string;
  readonly sentences: Sentence[];
  readonly #evidence: Evidence;

  constructor(thread: Thread, reach: number) {
    this.answer = thread.run.answer ?? "";
    this.sentences = sentencesOf(this.answer);
    this.#evidence = new Evidence(thread, reach);
  }

  claimsOf(sentence: Sentence): Claim[] {
    const { text, start, end, isAside, isHeading } = sentence;
    if (isAside) return [];
    const claims = this.#candidates(sentence).map((candidate) => {
      const support = candidate.judge(false);
      return this.#claim(
        sentence,
        candidate,
        support.verdict === "unsupported" && this.#isHarmless(candidate) ? UNCHECKED : support,
      );
    });
    const saysMore = claims.some(({ kind, verdict, sources }) =>
      kind !== "name" || verdict !== "unchecked" || sources.length > 0
    );
    if (saysMore || isHeading || text.endsWith(":")) return claims;
    if (wordsIn(text).length < MIN_WORDS - Number(STATES.test(text))) return claims;
    const support = !isUnreal(sentence, 0) && explainEdit(sentence, this.#evidence) ||
      explainWords(text, false, this.#evidence);
    return [{ kind: "sentence", text, start, end, ...support }];
  }

  problems(): Claim[] {
    const problems: Claim[] = [];
    for (const sentence of this.sentences.filter(({ isAside }) => !isAside)) {
      for (const candidate of this.#candidates(sentence)) {
        const alike = problems.filter(({ kind }) => kind === candidate.kind);
        if (alike.length === MAX_PROBLEMS || this.#isHarmless(candidate)) continue;
        const claim = this.#claim(sentence, candidate, candidate.judge(false));
        if (claim.verdict === "unsupported" && !alike.some(({ text }) => text === claim.text)) {
          problems.push(claim);
        }
      }
    }
    return problems;
  }

  /** Without tools, the model answers from what it knows, and nobody takes a name or number for a reading. */
  #isHarmless({ isHarmless }: Candidate): boolean {
    return isHarmless !== undefined && (this.#evidence.calls.length === 0 || isHarmless());
  }

  /** In order. Where two overlap, the kind that says more about the words wins. */
  #candidates(sentence: Sentence): Candidate[] {
    const evidence = this.#evidence;
    const figures = claimedFigures(sentence).filter((figure) =>
      isLineReference(sentence, figure) || !sentence.isHeading && !isInCode(figure, sentence)
    );
    const kept: Candidate[] = [];
    for (
      const candidate of [
        ...checkClaims(sentence, evidence),
        ...changeClaims(sentence, evidence),
        ...actionClaims(sentence, evidence),
        ...figures.map((figure) => figureClaim(figure, sentence, evidence)),
        ...nameClaims(sentence, this.sentences, evidence),
      ]
    ) if (!kept.some((other) => overlaps(other, candidate))) kept.push(candidate);
    return kept.sort((a, b) => a.start - b.start);
  }

  #claim(sentence: Sentence, candidate: Candidate, support: Support): Claim {
    const text = sentence.text.slice(candidate.start, candidate.end);
    return { kind: candidate.kind, text, ...within(sentence, candidate), ...support };
  }

  /** Words that the user asks about stand or fall with the claims in them, and otherwise as prose. */
  claimAt(span: Span): Claim {
    const text = this.answer.slice(span.start, span.end);
    const sentences = this.sentences.filter((sentence) => overlaps(sentence, span));
    const parts = sentences.flatMap((sentence) =>
      this.#candidatesAt(sentence, span).map((candidate) =>
        this.#claim(sentence, candidate, candidate.judge(true))
      )
    );
    const words = wordsIn(text).filter((word) =>
      !isNumeric(word.stem) && !parts.some((part) => overlaps(part, within(span, word)))
    );
    const [first] = parts;
    const whole = { text, start: span.start, end: span.end };
    const isOnlyNames = parts.every(isName);
    if (first && words.length <= (isOnlyNames ? 0 : MAX_WORDS_BESIDE)) {
      return { kind: first.kind, ...whole, ...weakest(parts) };
    }
    const edit = sentences.length === 1 && isOnlyNames &&
      explainEdit(sentences[0]!, this.#evidence);
    return { kind: "sentence", ...whole, ...edit || this.#sentence(text, parts) };
  }

  /** A quoted claim may also be a number in words or in code, or just the year of a date. */
  #candidatesAt(sentence: Sentence, span: Span): Candidate[] {
    const local = { start: span.start - sentence.start, end: span.end - sentence.start };
    const text = sentence.text.slice(Math.max(0, local.start), local.end);
    const candidates = this.#candidates(sentence).filter((candidate) => overlaps(candidate, local));
    const [figure] = [...figuresIn(text), ...numberWordsIn(text)].filter((each) => each.text === text);
    const covering = claimedFigures(sentence).find((each) => overlaps(each, local));
    const isPart = covering?.kind === "date"
      ? covering.text !== text
      : candidates.every(({ kind }) => kind !== "number");
    return figure && isPart
      ? [figureClaim({ ...figure, ...within(local, figure) }, sentence, this.#evidence)]
      : candidates;
  }

  #sentence(text: string, parts: Claim[]): Support {
    const isDate = (part: Claim): boolean => part.kind === "number" && figuresIn(part.text).every(isWhen);
    const decisive = parts.filter((part) =>
      isName(part) ? part.verdict === "unsupported" : part.verdict !== "unchecked" && !isDate(part)
    );
    const byParts = weakest(decisive);
    const [source] = byParts.sources;
    const isReworded = byParts.verdict === "found" && decisive.every(({ kind }) => kind === "number") &&
      (PROSE.test(source?.text ?? "") || wordsIn(text).length > MAX_WORDS_OF_A_READING);
    if (decisive.length > 0 && !isReworded) return byParts;
    const byWords = explainWords(text, true, this.#evidence);
    if (byWords.verdict !== "unsupported") return byWords;
    const near = parts.filter((part) => !isDate(part) && /[\d_./].|.\d/.test(part.text)).flatMap((
      { sources },
    ) => sources.slice(0, 1));
    return near.length > 0
      ? { verdict: "unchecked", sources: near.map((each) => citeDifferences(each, text)) }
      : byWords;
  }
}

/** That a name occurs says nothing for the rest of its sentence. */
function isName({ kind }: Claim): boolean {
  return kind === "name" || kind === "quotation";
}

/** In `retries = 3`, and not in a bare `3`. */
function isInCode({ start, end }: Span, { gist, text }: Sentence): boolean {
  return gist[start] === "§" && !(text[start - 1] === "`" && text[end] === "`");
}

/** Several claims together are as good as the least well supported of them. */
function weakest(parts: Support[]): Support {
  const order = ["unsupported", "unchecked", "derived", "found", "from_prompt"];
  const sorted = parts.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
  const { verdict = "unsupported", sources = [], formula, reason, nearest } = sorted[0] ?? {};
  if (verdict !== "found") return { verdict, sources, formula, reason, nearest };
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
