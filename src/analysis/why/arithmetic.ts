// Looks for simple arithmetic that gives a claimed number. With enough tries any number can be made, so
// the operands are tried in the order in which the words point to them, and only until a hit could be luck.
import type { Quantity } from "./numbers.ts";
import { type Operand, operandSets } from "./operands.ts";
import type { Pointer } from "./pointer.ts";
import { type ClaimedQuantity, factors, roundsTo, tolerance, unitOf } from "./spellings.ts";
import { plain } from "./words.ts";

/** An operation is given up when its tries so far had this chance of a hit by luck. */
const MAX_LUCK = 0.03;
/** An operation that no word calls for uses up that allowance so many times as fast. */
const UNCUED_COST = 30;
/** The share of results that fall within a factor of e of any one number, roughly. */
const CROWDING = 0.25;
const MIN_SCORE = 0.1;
/** Operands are not tried whose score is less than this share of the best. */
const MIN_SHARE_OF_BEST = 0.4;
/** A whole column is tried without the words, for a result that has at most this chance of being luck. */
const MAX_LUCK_UNPOINTED = 0.001;
const MAX_TERMS_WRITTEN = 8;

interface Derivation {
  operands: Operand[];
  formula: string;
  score: number;
}

export function derive(claimed: ClaimedQuantity, sentence: string, pointer: Pointer): Derivation | undefined {
  if (claimed.value === 0) return undefined;
  const sets = [...operandSets(pointer)].sort((a, b) => b.score - a.score);
  const leastScore = Math.max(MIN_SCORE, (sets[0]?.score ?? 0) * MIN_SHARE_OF_BEST);
  const chance = CROWDING * 2 * tolerance(claimed) / claimed.value;
  const operations = operationsFor(claimed, sentence);

  for (const wantsCue of [true, false]) {
    const luck = new Map<Operation, number>();
    for (const { operands, score, isWhole, isPartFirst } of sets) {
      const isSureAnyway = isWhole && chance * (wantsCue ? 1 : UNCUED_COST) <= MAX_LUCK_UNPOINTED;
      if (score < leastScore && !isSureAnyway) continue;
      for (const [operation, isCued] of operations) {
        if (isCued !== wantsCue || operation.isPartFirst !== isPartFirst || !suits(operation, operands)) {
          continue;
        }
        const spent = luck.get(operation) ?? 0;
        luck.set(operation, spent + chance * (isCued ? 1 : UNCUED_COST));
        if (spent + (isCued ? 0 : chance * UNCUED_COST) > MAX_LUCK) continue;
        const formula = formulaFor(claimed, operation, operands);
        if (formula) return { operands, formula, score };
      }
    }
  }
}

function suits({ isOrdered, isRatio }: Operation, operands: Operand[]): boolean {
  const percentages = operands.filter(({ figure }) => figure.unit === "%").length;
  // A time is no part of a count.
  if (!isRatio && new Set(operands.map(({ figure }) => unitOf(figure)?.kind)).size > 1) return false;
  return (!isOrdered || operands.length === 2) && (percentages === 0 || percentages === operands.length);
}

function formulaFor(claimed: ClaimedQuantity, operation: Operation, operands: Operand[]): string | undefined {
  const figures = operands.map(({ figure }) => figure);
  const [first] = figures;
  if (!first) return undefined;
  const scales = operation.isRatio ? [1] : factors(claimed, first).filter((factor) => factor !== 0.01);
  // Brackets and minus signs are not always meant as arithmetic: costs are often written so.
  for (const isSigned of figures.some(({ negative }) => negative) ? [true, false] : [false]) {
    for (const ordered of operation.isOrdered ? [figures, figures.toReversed()] : [figures]) {
      const values = ordered.map(({ value, scale, negative }) =>
        (isSigned && negative ? -value : value) * scale / first.scale
      );
      const result = operation.apply(values);
      const isResult = (factor: number): boolean =>
        roundsTo(Math.abs(result) / factor, claimed) &&
        // Arithmetic that leaves a number as it was derives nothing.
        !values.some((value) => roundsTo(Math.abs(value) / factor, claimed));
      const isOtherWayRound = operation.isOrdered && !operation.isRatio && result < 0 !== claimed.negative &&
        operation.apply(values.toReversed()) === -result;
      if (isOtherWayRound || !scales.some(isResult)) continue;
      return `${write(operation, values)} = ${inFigures(result)}`;
    }
  }
}

function write(operation: Operation, values: number[]): string {
  const terms = values.map((value) => value < 0 ? `(${inFigures(value)})` : inFigures(value));
  if (terms.length <= MAX_TERMS_WRITTEN) return operation.write(terms);
  const middle = ` + ${terms.slice(3, -1).join(" + ")} + `;
  return operation.write(terms).replace(middle, ` + … ${terms.length - 4} more … + `);
}

function inFigures(value: number): string {
  return String(Number(Math.abs(value) < 1 ? value.toPrecision(4) : value.toFixed(4)));
}

export interface Operation {
  /** A sentence must have one of these words, unless the result is too precise to be chance. */
  cue: RegExp;
  /** The result is a percentage, which a claim must then be too. */
  isPercent?: true;
  /** It takes two operands in either order; the others take any number. */
  isOrdered?: true;
  /** It takes a whole column, and sets the first operand against all of them. */
  isPartFirst?: true;
  /** The result has no unit, so it cannot be in thousands or millions. */
  isRatio?: true;
  apply(values: number[]): number;
  write(terms: string[]): string;
}

const CHANGE =
  /chang|differ|increas|decreas|gr[eo]w|ris[ei]|rose|f[ae]ll|drop|declin|reduc|gain|more|less|fewer|[a-z]er than|\bup\b|\bdown\b|remain|left|\bnet\b|\bgap|exceed|sav|faster|slower|fark|degis|art[ita]|azal|dus[tu]|fazla|kalan|buyu/;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

const OPERATIONS: Operation[] = [
  {
    cue:
      /total|\bsum|combin|together|overall|\ball\b|\bboth|across|\badd|plus|aggregat|\bof \d|\d\/\d|\bran\b|(?<!between.*) and |toplam|birlikte/,
    apply: sum,
    write: (terms) => terms.join(" + "),
  },
  {
    cue: /averag|\bmean\b|\bavg|ortalama/,
    apply: (values) => sum(values) / values.length,
    write: (terms) => `(${terms.join(" + ")}) / ${terms.length}`,
  },
  { cue: CHANGE, isOrdered: true, apply: ([a = 0, b = 0]) => a - b, write: ([a, b]) => `${a} - ${b}` },
  {
    cue: CHANGE,
    isOrdered: true,
    isPercent: true,
    isRatio: true,
    apply: ([a = 0, b = 0]) => (a - b) / b * 100,
    write: ([a, b]) => `(${a} - ${b}) / ${b} × 100`,
  },
  {
    cue:
      /percent(?:age)? (?!change|increase|decrease)|proportion|share|ratio|rate|margin|% of|cover|account|oran|pay|yuzde|%\d/,
    isOrdered: true,
    isPercent: true,
    isRatio: true,
    apply: ([a = 0, b = 0]) => a / b * 100,
    write: ([a, b]) => `${a} / ${b} × 100`,
  },
  {
    cue: /share|% of|percent of|of (?:the )?(?:total|all)|payi/,
    isPartFirst: true,
    isPercent: true,
    isRatio: true,
    apply: (values) => (values[0] ?? 0) / sum(values) * 100,
    write: (terms) => `${terms[0]} / (${terms.join(" + ")}) × 100`,
  },
  {
    cue: /ratio|proportion|times|\dx\b|\bper\b|\beach\b|fraction|oran|\bkat|basina/,
    isOrdered: true,
    isRatio: true,
    apply: ([a = 0, b = 0]) => a / b,
    write: ([a, b]) => `${a} / ${b}`,
  },
  {
    cue: /cost|worth|total|times|comes? to|revenue|value|tutar|toplam|maliyet/,
    isOrdered: true,
    apply: ([a = 0, b = 0]) => a * b,
    write: ([a, b]) => `${a} × ${b}`,
  },
];

/** The operations that could give such a number, and whether the sentence calls for each. */
function operationsFor(claimed: Quantity, sentence: string): [Operation, isCued: boolean][] {
  const text = plain(sentence);
  return OPERATIONS.filter(({ isPercent }) => !isPercent || claimed.unit === "%")
    .map((operation) => [operation, operation.cue.test(text)]);
}
