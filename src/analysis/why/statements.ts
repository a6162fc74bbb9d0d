// Cuts an answer into sentences, and tells which of its numbers claim something.
import { checksIn } from "../commands/checks.ts";
import { overlaps, type Span, spanOf } from "./claim.ts";
import {
  CLAUSE_END,
  HEDGE,
  HEDGE_AFTER,
  NEW,
  OFFER,
  ORDER,
  PLAN,
  PROPOSAL,
  UNREAL,
  UNTRIED,
} from "./lexicon.ts";
import { type Figure, figuresIn, hasDecimalComma, isWhen } from "./numbers.ts";
import type { Terms } from "./pointer.ts";
import type { Claimed } from "./spellings.ts";
import { plain, wordsIn } from "./words.ts";

export interface Sentence extends Span {
  text: string;
  /** `text` made `plain`, with § for each character of code or of a file's name. Offsets stay the same. */
  gist: string;
  /** The gist of the line that leads in to the list which it is in, and of the headings above it, a table's too. */
  lead: string;
  heading: string;
  /** A code block, a question or an offer, which asserts nothing. */
  isAside: boolean;
  isHeading: boolean;
  /** How many items the list or table has that follows it, or that it ends with. */
  listed(): number[];
  decimalComma: boolean;
}

/** What the words count for that belong to another number of the sentence. */
const OTHER_CLAUSE = 0.3;
const MAX_SENTENCE_LENGTH = 600;
const MAX_LIST_LENGTH = 200;
const MARKER =
  /^\s*(?:>\s*)*(?:#+\s+)?(?:[-*+•]\s+)?(?:\**(?:Step |Adım )?(?:\d{1,3}[.):]|[a-h]\))\**\s+|\|\s*\d{1,2}\s*(?=\|.*\|.*\|))?/;
const ITEM = /^(\s*)(?:[-*+•]|\**\d+[.)]\**)\s|^\|/;
const SENTENCE_END =
  /(?<!\b(?:[A-Z]|Mr|Mrs|Ms|Dr|St|No|Inc|vs|e\.g|i\.e))[.!?]["'”)*]*(?= +[^a-zçğıöşü ])|$/g;
const NAME_BEFORE = /(?: [A-Z][\w.]+ |version |\bv)$/;
const TABLE_RULE = /^\|[|:\s-]+$/;
/** Digits in these are part of a name: addresses, paths, file names, hashes, footnotes, (1), UTF-8, eu-west-1, O(1). */
const NAMES =
  /\w+:\/\/[^\s)]+|(?<![\w./-])[\w./-]*[\w-]\.[a-z]{1,5}\b|\b(?=\d*[a-f])[\da-f]{7,}\b|\[\^?\d+\]|(?<!\w)\(\d\)(?= \S)|\b[A-Z][A-Za-z]*-\d[\d.]*|\b[a-z]+(?:-[a-z]+)+-\d+\b|#[\da-f]{3,6}\b|\bO\(.*?\)|\b[vV]\d\b(?!\.\d)/g;

export const CODE = /`([^`\n]+)`/g;
/** Any ending makes a file of a path. A bare name needs a known one, to tell it from `object.field`. */
export const FILE =
  /(?<![\w./~@:-])(?!(?<=\*)[._/-])(?:(?:[\w.~@-]*\/)+[\w.-]*\w\.[a-z]\w{0,5}|[\w.-]*\w\.(?:[cm]?[jt]sx?|pyi?|rs|go|rb|java|kt|swift|c|cc|cpp|cu|h|hpp|cs|php|sh|sql|s?css|html|vue|svelte|mdx?|rst|txt|json[cl]?|ya?ml|toml|ini|cfg|xml|lock|csv|diff)|Makefile|Dockerfile)(?![\w(/-]|\.\w)/g;

export function sentencesOf(answer: string): Sentence[] {
  const decimalComma = hasDecimalComma(answer);
  const lines = answer.split("\n");
  const sentences: Sentence[] = [];
  /** The lines that a list item may stand under, outermost first. */
  let leads: { depth: number; gist: string }[] = [];
  /** By level. */
  const headings: string[] = [];
  let columns = "";
  let [offset, inCode] = [0, false];
  lines.forEach((line, n) => {
    const isFence = /^\s*(?:```|~~~)/.test(line);
    if (isFence) inCode = !inCode;
    const isHeading = !inCode && (line.startsWith("#") || TABLE_RULE.test(lines[n + 1] ?? ""));
    const depth = ITEM.test(line) || /^\s/.test(line) ? line.search(/\S/) : -1;
    if (line.trim()) leads = leads.filter((lead) => lead.depth < depth);
    const lead = leads.map(({ gist }) => gist).join("\n");
    const gistOfLine = gistOf(line);
    if (!line.startsWith("|")) columns = "";
    else if (isHeading) columns = gistOfLine;
    if (isHeading && line.startsWith("#")) {
      headings.length = line.search(/[^#]|$/) - 1;
      headings.push(gistOfLine);
    }
    let from = inCode ? 0 : MARKER.exec(line)?.[0].length ?? 0;
    for (const end of sentenceEnds(line)) {
      const text = line.slice(from, end).trim();
      if (!text) continue;
      const at = line.indexOf(text, from);
      const gist = gistOfLine.slice(at, at + text.length);
      const isAside = inCode || isFence || text.endsWith("?") || OFFER.test(gist);
      const listed = (): number[] => [itemsAfter(lines, n), itemsBefore(lines, n), itemsWithin(text)];
      const span = { start: offset + at, end: offset + at + text.length };
      sentences.push({
        ...span,
        text,
        gist,
        lead,
        heading: [...headings, columns].join(" "),
        isAside,
        isHeading,
        listed,
        decimalComma,
      });
      from = end;
    }
    const mayLead = depth >= 0 || /^#|:\W*$|^[^.!?]+$/.test(line);
    if (line.trim() && mayLead && !inCode && !isFence) leads.push({ depth, gist: gistOfLine.trim() });
    offset += line.length + 1;
  });
  return sentences;
}

/** A command that runs a check becomes that check's name, so that "`npm test` passes" reads as a claim. */
function gistOf(line: string): string {
  const hidden = ({ length }: string): string => "§".repeat(length);
  const masked = line.replace(CODE, (code, inner: string) => {
    const check = /^[\w./-]+\.\w+$/.test(inner) ? undefined : checksIn(inner).at(-1);
    return check?.padEnd(code.length) ?? hidden(code);
  });
  return plain(masked.replace(FILE, hidden)).replaceAll("*", " ").replaceAll("’", "'");
}

/** Whether what stands at `at` is wished, foretold or ordered, and not said to be so. */
export function isUnreal({ gist, lead }: Sentence, at: number): boolean {
  const clause = gist.slice(0, at).split(/[;—]| - |, (?:and|but|so) /).at(-1) ?? "";
  return UNREAL.test(clause) || ORDER.test(clause) || PLAN.test(lead) || UNTRIED.test(gist);
}

/** Whether it stands in a proposal, whose names and numbers need not exist yet. */
export function isProposed(sentence: Sentence, at: number): boolean {
  const { gist, lead, heading } = sentence;
  const before = gist.slice(0, at);
  return PROPOSAL.test(before) || ORDER.test(before) || NEW.test(`${heading} ${gist}`) ||
    UNTRIED.test(gist) ||
    PLAN.test(`${heading} ${lead} ${before}`) ||
    lead.split("\n").some((line) => PROPOSAL.test(line) || ORDER.test(line.replace(MARKER, "")));
}

/** A sentence that runs on is cut into pieces, since each of its numbers is weighed against all of its words. */
function* sentenceEnds(line: string): Generator<number> {
  let from = 0;
  for (const { end } of line.matchAll(SENTENCE_END).map(spanOf)) {
    while (end - from > MAX_SENTENCE_LENGTH) {
      yield from += line.slice(from, from + MAX_SENTENCE_LENGTH).lastIndexOf(" ") + 1 || MAX_SENTENCE_LENGTH;
    }
    yield from = end;
  }
}

function itemsAfter(lines: string[], n: number): number {
  return ITEM.test(lines[n] ?? "") && !/:\W*$/.test(lines[n] ?? "") ? 0 : countItems(lines, n, 1);
}

function itemsBefore(lines: string[], n: number): number {
  return ITEM.test(lines[n] ?? "") ? 0 : countItems(lines, n, -1);
}

/** Counts the outermost items of the list, or the rows of the table, next to line `n`. */
function countItems(lines: string[], n: number, direction: 1 | -1): number {
  const indents: number[] = [];
  for (let i = n + direction, line; (line = lines[i]) !== undefined; i += direction) {
    if (Math.abs(i - n) > MAX_LIST_LENGTH) return 0;
    const item = ITEM.exec(line);
    if (!item && /^\S/.test(line)) break;
    if (!item || /^[|:\s-]+$/.test(line) || TABLE_RULE.test(lines[i + 1] ?? "")) continue;
    indents.push(item[1]?.length ?? 0);
  }
  const outermost = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return indents.filter((indent) => indent === outermost).length;
}

function itemsWithin(text: string): number {
  const items = /(?:: | \(| [—–] )(.*)/.exec(text)?.[1]?.split(/,? (?:and|ve) |[,;] /) ?? [];
  return items.length > 1 ? items.length : 0;
}

/** The figures of a sentence, at their offsets in it. */
export function claimedFigures({ text, decimalComma }: Sentence): Claimed[] {
  if (!/\d/.test(text)) return [];
  const names = [...text.matchAll(NAMES)].map(spanOf);
  return figuresIn(text, decimalComma).filter((figure) => !names.some((name) => overlaps(name, figure)))
    .map((figure) => ({
      ...figure,
      hedged: isHedged(text, figure),
      named: NAME_BEFORE.test(text.slice(Math.max(0, figure.start - 20), figure.start)),
    }));
}

function isHedged(text: string, { start, end }: Span): boolean {
  return HEDGE.test(plain(text.slice(Math.max(0, start - 20), start))) ||
    HEDGE_AFTER.test(text.slice(end, end + 24));
}

export function termsOf(text: string): Terms {
  return new Map(wordsIn(text).map(({ stem }) => [stem, 1]));
}

/** The stretch of a sentence that is about `figure`, and not about its other numbers. */
function clauseOf(text: string, figure: Figure, figures: Figure[]): Span {
  const others = figures.filter((other) => !isWhen(other));
  const previous = others.findLast(({ end }) => end <= figure.start);
  const next = others.find(({ start }) => start >= figure.end);
  const breaks = [...text.matchAll(CLAUSE_END)].map(({ index }) => index);
  return {
    start: (previous && breaks.find((at) => at >= previous.end && at < figure.start)) ?? 0,
    end: (next && breaks.find((at) => at >= figure.end && at < next.start)) ?? text.length,
  };
}

/** The words around a figure. */
export function termsAround(sentence: Sentence, figure: Figure): Terms {
  const { text } = sentence;
  const clause = clauseOf(text, figure, claimedFigures(sentence));
  const terms: Terms = new Map();
  for (const word of wordsIn(text)) {
    if (overlaps(word, figure)) continue;
    terms.set(word.stem, Math.max(terms.get(word.stem) ?? 0, overlaps(word, clause) ? 1 : OTHER_CLAUSE));
  }
  return terms;
}
