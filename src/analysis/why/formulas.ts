// The arithmetic that `why` knows, and the words that call for each kind.
import type { Quantity } from "./numbers.ts";
import { plain } from "./words.ts";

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
export function operationsFor(claimed: Quantity, sentence: string): [Operation, isCued: boolean][] {
  const text = plain(sentence);
  return OPERATIONS.filter(({ isPercent }) => !isPercent || claimed.unit === "%")
    .map((operation) => [operation, operation.cue.test(text)]);
}
