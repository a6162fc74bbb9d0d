// Reads the numbers in a text, however they are spelled.
import type { Span } from "./claim.ts";
import { datesIn, type Day } from "./dates.ts";
import { isTurkish, LETTERS, plain } from "./words.ts";

interface Written extends Span {
  text: string;
}

export interface Quantity extends Written {
  kind: "quantity";
  /** Without sign or scale: 1.2 for `-1.2k`. */
  value: number;
  /** The other reading of `1,234` or `1.234`. */
  otherValue?: number;
  decimals: number;
  /** 1000 for `1.2k`, and 1 where none is written. */
  scale: number;
  /** `%`, or the word that follows, which may be a unit. */
  unit: string;
  /** Has a minus sign, or the brackets of accounts. */
  negative: boolean;
  /** By its digits and the words beside it. */
  isYear?: boolean;
}

/** A quantity, a date, or a code that means nothing unless it is whole: a version, a time, an address. */
export type Figure = Quantity | Written & ({ kind: "date"; readings: Day[] } | { kind: "code" });

const SCALES: Record<string, number> = {
  k: 1e3,
  thousand: 1e3,
  bin: 1e3,
  m: 1e6,
  mn: 1e6,
  million: 1e6,
  milyon: 1e6,
  b: 1e9,
  bn: 1e9,
  billion: 1e9,
  milyar: 1e9,
  trillion: 1e12,
  trilyon: 1e12,
};

/** Each word stands at its value. */
const NUMBER_WORDS = {
  english: "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
    "sixteen seventeen eighteen nineteen twenty",
  turkish: "sifir bir iki uc dort bes alti yedi sekiz dokuz on",
};

const DIGITS =
  /\d{1,3}(?:[ \u00a0\u202f]\d{3})+,\d+|\d{1,3}(?:[_'’\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d\d?(?::\d\d)+(?!\d)|\d+(?:[.,]\d+)*(?:e[-+]?\d{1,2}\b)?|(?<![\w.])\.\d+/g;
const SCALE =
  /^(?:(?:k|m|mn|b|bn)\b|[ -](?:bn|mn|bin|(?:thousand|[mb]illion|trillion)s?|mily[oa][nr]\w*|trilyon)\b)/;
const PERCENT = /^ ?(?:%|percent(?:age points?)?\b|per cent\b)/;
/** Letters just before digits make a name, such as `utf8`, unless they are a currency or mark a version or a time. */
const NAME_BEFORE = new RegExp(`[${LETTERS}_]$`);
const PREFIX_BEFORE = /(?:^|[^a-z])(?:v|usd|eur|gbp|rmb|cny|inr|jpy|chf|try|tl|rs|fy)$|@t$/;
const NAME_AFTER = /^(?:[a-z]+\d|_)/;
/** Four digits are an amount beside one of these. */
const AMOUNT_BEFORE = /(?:[$€£₺+]|\b(?:is|was|are|were|totals?|sum|toplam):? )$/;
const AMOUNT_AFTER = /^(?: (?:to|→|->) \d+)? ?(?:ms|[kmg]i?b|bytes|lines|rows|tests|files)\b/;
/** Below 1900 they are a year only beside one of these. */
const YEAR_BEFORE = /\b(?:in|since|until|year) $|\($/;
const YEAR_AFTER = /^(?:['’][dt][ae]| yil|s\b)/;

/** Whether a text writes one and a half as `1,5`. */
export function hasDecimalComma(text: string): boolean {
  if (/\d\.\d{3},\d/.test(text)) return true;
  return !/\d,\d{3}[.,]\d/.test(text) && isTurkish(text);
}

export function figuresIn(text: string, decimalComma = hasDecimalComma(text)): Figure[] {
  if (!/\d/.test(text)) return [];
  const folded = plain(text);
  const written = ({ start, end }: Span): Written => ({ start, end, text: text.slice(start, end) });
  const dates = datesIn(folded).map((date): Figure => ({ ...date, ...written(date), kind: "date" }));
  const figures = [...dates];
  const rest = withoutSpans(folded, dates);
  for (const { 0: digits, index: start } of rest.matchAll(DIGITS)) {
    const end = start + digits.length;
    const [before, after] = [rest.slice(Math.max(0, start - 8), start), rest.slice(end, end + 24)];
    if (NAME_BEFORE.test(before) && !PREFIX_BEFORE.test(before) || NAME_AFTER.test(after)) continue;
    const reading = before.endsWith("v") && digits.includes(".") ? undefined : read(digits, decimalComma);
    if (!reading) {
      figures.push({ kind: "code", ...written({ start, end }) });
      continue;
    }
    const [scale = ""] = SCALE.exec(after) ?? [];
    const [percent = ""] = PERCENT.exec(after) ?? [];
    const isPercent = percent !== "" || /(?:%|yuzde )$/.test(before) || after.startsWith(")%");
    const first = /(?<!\d)%$/.test(before) ? start - 1 : start;
    figures.push({
      kind: "quantity",
      ...written({ start: first, end: end + scale.length + percent.length }),
      ...reading,
      scale: SCALES[scale.replace(/^[ -]|s$|(?<=milyon|milyar).*/g, "")] ?? 1,
      unit: isPercent ? "%" : /^[ -]?([a-z]+)/.exec(after.slice(scale.length))?.[1] ?? "",
      negative: /(?<!\w)[-−][$€£₺]?$/.test(before) || /\([$€£₺]?$/.test(before) && /^%?\)/.test(after),
      isYear: !scale && !isPercent && readsAsYear(digits, before, after),
    });
  }
  return figures.sort((a, b) => a.start - b.start);
}

function readsAsYear(digits: string, before: string, after: string): boolean {
  if (!/^(?:1\d|20)\d\d$/.test(digits)) return false;
  if (AMOUNT_BEFORE.test(before) || AMOUNT_AFTER.test(after)) return false;
  return Number(digits) >= 1900 || YEAR_BEFORE.test(before) || YEAR_AFTER.test(after);
}

/** Offsets stay the same. */
function withoutSpans(text: string, spans: Span[]): string {
  return spans.reduce(
    (rest, { start, end }) => rest.slice(0, start).padEnd(end, "@") + rest.slice(end),
    text,
  );
}

type Reading = Pick<Quantity, "value" | "otherValue" | "decimals">;

/** Undefined where the digits are no quantity, as in `1.2.3`. */
function read(digits: string, decimalComma: boolean): Reading | undefined {
  const bare = digits.replace(/[_'’\s]/g, "");
  const withPoint = readWithPoint(bare);
  const withComma = readWithPoint(bare.replace(/[.,]/g, (mark) => mark === "." ? "," : "."));
  const [usual, other] = decimalComma ? [withComma, withPoint] : [withPoint, withComma];
  return usual && other && usual.value !== other.value
    ? { ...usual, otherValue: other.value }
    : usual ?? other;
}

function readWithPoint(digits: string): Reading | undefined {
  const match = /^(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.(\d+))?(?:e([-+]?\d+))?$/.exec(
    digits,
  );
  if (!match) return undefined;
  const [, fraction = "", exponent = 0] = match;
  return { value: Number(digits.replaceAll(",", "")), decimals: fraction.length - Number(exponent) };
}

export function quantity(written: Written, value: number): Quantity {
  return { ...written, kind: "quantity", value, decimals: 0, scale: 1, unit: "", negative: false };
}

/** The small numbers that are written as words. */
export function numberWordsIn(text: string): Quantity[] {
  const words = NUMBER_WORDS[isTurkish(text) ? "turkish" : "english"].split(" ");
  return [...plain(text).matchAll(/[a-z]+/g)].flatMap(({ 0: word, index: start }) => {
    const [value, end] = [words.indexOf(word), start + word.length];
    return value < 0 ? [] : [quantity({ start, end, text: text.slice(start, end) }, value)];
  });
}

export function wordsFor(value: number): string[] {
  return Object.values(NUMBER_WORDS).flatMap((words) => words.split(" ")[value] ?? []);
}

export function isQuantity(figure: Figure): figure is Quantity {
  return figure.kind === "quantity";
}

export function isYear(figure: Figure): boolean {
  return isQuantity(figure) && figure.isYear === true;
}

export function isWhen(figure: Figure): boolean {
  return figure.kind === "date" || isYear(figure);
}

/** A quantity that is no year. */
export function isAmount(figure: Figure): figure is Quantity {
  return isQuantity(figure) && !isYear(figure);
}

/** The digits without the zeros at either end that only place them. */
export function significantDigits({ value, decimals }: Quantity): string {
  const digits = value.toFixed(Math.min(Math.max(0, decimals), 20)).replace(".", "").replace(/^0+/, "");
  return decimals > 0 ? digits : digits.replace(/0+$/, "");
}
