// Decides whether two figures say the same thing.
import { isSameDay } from "./dates.ts";
import { type Figure, isYear, type Quantity, significantDigits } from "./numbers.ts";

/** `converted` is in another scale or unit. */
export type Likeness = "exact" | "converted" | "rounded";

/** A claimed figure. It is `hedged` after a word such as "about", and `named` after one such as "React". */
export type Claimed = Figure & { hedged?: boolean; named?: boolean };
export type ClaimedQuantity = Quantity & { hedged?: boolean };

/** Tables leave these off their numbers, and name them in a heading if at all. */
const UNWRITTEN_SCALES = [1, 1e3, 1e6, 1e9];
/** So many zeros at the end mean rounding even without an "about". */
const ROUND_ZEROS = 3;
const MAX_PREFIX_LENGTH = 6;

/** The kinds of unit: for each unit its names, and its sizes in the smallest. */
const UNITS: [names: RegExp, ...sizes: number[]][][] = [
  [
    [/^(?:ms|millis|milisaniye)/, 1],
    [/^(?:s$|sn$|secs?$|second|saniye)/, 1e3],
    [/^(?:mins?$|minute|dk$|dakika)/, 6e4],
    [/^(?:h$|hrs?$|hour|saat)/, 36e5],
    [/^(?:days?$|gun)/, 864e5],
  ],
  [
    [/^(?:byte|bayt)/, 1],
    [/^(?:ki?b$|ki$|kilob)/, 2 ** 10, 1e3],
    [/^(?:mi?b$|mi$|megab)/, 2 ** 20, 1e6],
    [/^(?:gi?b?$|gigab)/, 2 ** 30, 1e9],
    [/^(?:ti?b$|terab)/, 2 ** 40, 1e12],
  ],
];

export function likeness(claimed: Claimed, seen: Figure): Likeness | undefined {
  if (claimed.kind === "quantity" && seen.kind === "quantity") return quantityLikeness(claimed, seen);
  // React 18 is 18.2.0.
  if (claimed.named && /^(\d+)\.\d+\.\d+$/.exec(seen.text)?.[1] === claimed.text) return "rounded";
  return isSameName(claimed, seen) ? "exact" : undefined;
}

function isSameName(claimed: Figure, seen: Figure): boolean {
  if (seen.kind !== "date") {
    // Version 2.9 is named by 2.9.6, and 14:05 by 14:05:31.
    const isStart = /[.:]/.test(claimed.text) && /^[.:]\d+$/.test(seen.text.replace(claimed.text, ""));
    return seen.text === claimed.text || seen.text.startsWith(claimed.text) && isStart;
  }
  if (claimed.kind !== "date") return seen.readings.some(({ year }) => String(year) === claimed.text);
  return claimed.readings.some((day) => seen.readings.some((other) => isSameDay(day, other)));
}

function quantityLikeness(claimed: ClaimedQuantity, seen: Quantity): Likeness | undefined {
  const isSameScale = claimed.scale === seen.scale || claimed.scale === 1 || seen.scale === 1;
  const isSameValue = [claimed.value, claimed.otherValue].includes(seen.value);
  if (isSameValue && isSameScale && !unitsClash(claimed, seen)) return "exact";
  if (isYear(claimed) || isYear(seen)) return undefined;
  const values = factors(claimed, seen).map((factor) => seen.value / factor);
  const isOtherReading = isSameScale && seen.otherValue === claimed.value && !unitsClash(claimed, seen);
  if (isOtherReading || values.some((value) => isEqual(value, claimed.value))) return "converted";
  const mayRound = claimed.hedged || claimed.decimals > 0 || significantDigits(claimed).length > 1;
  return mayRound && values.some((value) => roundsTo(value, claimed)) ? "rounded" : undefined;
}

export function unitOf({ unit }: Quantity): { kind: number; sizes: number[] } | undefined {
  for (const [kind, units] of UNITS.entries()) {
    const [, ...sizes] = units.find(([names]) => names.test(unit)) ?? [];
    if (sizes.length > 0) return { kind, sizes };
  }
}

/** Whether both are times or both sizes, and too exact to be alike by chance. */
export function isSameMeasure(claimed: Figure, seen: Figure): boolean {
  if (claimed.kind !== "quantity" || seen.kind !== "quantity") return false;
  const kind = unitOf(claimed)?.kind;
  return kind !== undefined && kind === unitOf(seen)?.kind && significantDigits(claimed).length > 1;
}

function unitsClash(claimed: Quantity, seen: Quantity): boolean {
  const [ours, theirs] = [unitOf(claimed), unitOf(seen)];
  if (ours && theirs) return ours.sizes[0] !== theirs.sizes[0];
  return Boolean(ours && seen.unit === "%" || theirs && claimed.unit === "%");
}

/** What the claimed value may have to be multiplied by to give a number that was seen, or any if none is given. */
export function factors(claimed: Quantity, seen?: Quantity): number[] {
  if (claimed.unit === "%") return seen?.unit === "%" ? [1] : seen && seen.scale > 1 ? [] : [1, 0.01];
  if (seen?.unit === "%") return [];
  const [ours, theirs] = [unitOf(claimed), seen && unitOf(seen)];
  if (ours) {
    if (theirs && theirs.kind !== ours.kind) return [];
    const others = theirs?.sizes ?? UNITS[ours.kind]?.flatMap(([, ...sizes]) => sizes) ?? [];
    return ours.sizes.flatMap((size) => others.map((other) => claimed.scale * size / other));
  }
  if (seen && seen.scale > 1) return [claimed.scale / seen.scale];
  const whole = claimed.value * claimed.scale;
  const isFull = (scale: number): boolean => claimed.scale > 1 || whole >= scale * 10 && whole % 1000 === 0;
  return UNWRITTEN_SCALES.filter((scale) => scale === 1 || isFull(scale)).map((scale) =>
    claimed.scale / scale
  );
}

function isEqual(a: number, b: number): boolean {
  return Math.abs(a - b) <= Math.abs(b) * 1e-14;
}

/** How far a true value may lie from the claimed one. */
export function tolerance(claimed: ClaimedQuantity): number {
  if (claimed.decimals !== 0) return 10 ** -claimed.decimals / 2;
  const zeros = /(?<=[1-9])0*$/.exec(String(claimed.value))?.[0].length ?? 0;
  const isRound = claimed.hedged || zeros >= ROUND_ZEROS && significantDigits(claimed).length > 1;
  return (isRound ? 10 ** zeros : 1) / 2;
}

export function roundsTo(value: number, claimed: ClaimedQuantity): boolean {
  return Math.abs(value - claimed.value) <= tolerance(claimed) * (1 + 1e-9);
}

/** A quick test that lets through every line which could hold the figure, and few others. */
export function sieve(claimed: Claimed): RegExp {
  if (claimed.kind === "code") return new RegExp(claimed.text.replace(/\D/g, "."), "g");
  if (claimed.kind === "date") {
    return new RegExp(
      claimed.readings.map(({ day, year }) => `(?<!\\d)0?${day ?? year}(?!\\d)`).join("|"),
      "g",
    );
  }
  const length = Math.min(MAX_PREFIX_LENGTH, Math.max(1, significantDigits(claimed).length - 1));
  const room = tolerance(claimed);
  const prefixes = factors(claimed).flatMap((factor) =>
    [-room, 0, room].map((off) => {
      const digits = Math.abs((claimed.value + off) * factor).toExponential(14).replace(".", "");
      return digits.slice(0, length).replace(/(?<=.)0+$/, "").split("").join("[^\\d\\n]?");
    })
  );
  return new RegExp(`(?<![1-9])(?:${[...new Set(prefixes)].join("|")})`, "g");
}
