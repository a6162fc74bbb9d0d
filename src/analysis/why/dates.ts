// Dates in figures, English and Turkish.
import { overlaps, type Span, spanOf } from "./claim.ts";

export interface Day {
  year?: number;
  month: number;
  day?: number;
}

/** `readings` has two where day and month could be either way round. */
interface WrittenDate extends Span {
  readings: Day[];
}

const MONTHS = [
  "jan(?:uary)?|ocak",
  "feb(?:ruary)?|subat",
  "mar(?:ch)?|mart",
  "apr(?:il)?|nisan",
  "may|mayis",
  "june?|haziran",
  "july?|temmuz",
  "aug(?:ust)?|agustos",
  "sep(?:t|tember)?|eylul",
  "oct(?:ober)?|ekim",
  "nov(?:ember)?|kasim",
  "dec(?:ember)?|aralik",
];
const MONTH = `(?<month>${MONTHS.join("|")})\\b`;
const DAY = "(?<day>[0-3]?\\d)(?:st|nd|rd|th)?";
const YEAR = "(?<year>[12]\\d{3})";

const FORMS = [
  `${YEAR}[-/](?<month>[01]\\d)[-/](?<day>[0-3]\\d)`,
  `(?<day>[0-3]?\\d)[./](?<month>[0-3]?\\d)[./]${YEAR}`,
  `${DAY}(?: of |[ /-])${MONTH}(?:\\.?,?[ /-]${YEAR})?`,
  `${MONTH}\\.? {1,2}${DAY}(?:,? ${YEAR})?`,
  `${MONTH}(?:,| of)? ${YEAR}`,
];

let patterns: { anyMonth: RegExp; forms: RegExp[]; months: RegExp[] } | undefined;

/** `text` has been through `plain`. */
export function datesIn(text: string): WrittenDate[] {
  const { anyMonth, forms, months } = patterns ??= {
    anyMonth: new RegExp(`\\b${MONTH}|\\d[-/.]\\d\\d?[-/.]\\d`),
    forms: FORMS.map((form) => new RegExp(`(?<![\\w.,])${form}(?![.,]?\\d)`, "g")),
    months: MONTHS.map((month) => new RegExp(`^(?:${month})$`)),
  };
  if (!anyMonth.test(text)) return [];
  const dates: WrittenDate[] = [];
  for (const form of forms) {
    const taken = [...dates];
    for (const match of text.matchAll(form)) {
      const { year, month: name = "", day } = match.groups ?? {};
      const month = Number(name) || months.findIndex((each) => each.test(name)) + 1;
      const date = { year: Number(year) || undefined, month, day: Number(day) || undefined };
      const isEitherWay = date.day && /^\d\d?\/\d/.test(match[0]);
      const readings = [date, ...isEitherWay ? [{ ...date, month: Number(day), day: month }] : []];
      const span = spanOf(match);
      if (!taken.some((other) => overlaps(other, span))) dates.push({ ...span, readings });
    }
  }
  return dates;
}

/** A line may leave out the year, as logs and tables do, but not the day. */
export function isSameDay(claimed: Day, seen: Day): boolean {
  return claimed.month === seen.month && (!claimed.day || claimed.day === seen.day) &&
    (!claimed.year || (seen.year ? claimed.year === seen.year : claimed.day !== undefined));
}
