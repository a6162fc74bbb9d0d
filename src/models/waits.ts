// How long a provider asks a client to wait, in each of the ways that providers say it.

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|[smhd])/g;
const IN_WORDS = /(?:(?:try again|retry|resets?) (?:in|after) |"retryDelay": *")((?:[\d.]+ ?[a-z]+ ?)+)/i;
/** OpenRouter repeats its header in the body. */
const RESET_FIELD = /"(?:resets?_at|resets_in_seconds|x-ratelimit-reset)": *"?([\w:.+-]+)/i;

export function requestedWaitMs(headers: Headers, body: string): number | undefined {
  return [
    parseFloat(headers.get("retry-after-ms") ?? ""),
    msUntil(headers.get("retry-after")),
    msUntil(body.match(IN_WORDS)?.[1]?.toLowerCase().replace("milli", "m")),
  ].filter(Number.isFinite).map(wholeMs)[0];
}

/** How long until every limit that is used up starts afresh. */
export function resetMs(headers: Headers, body: string): number | undefined {
  const isSpent = (name: string): boolean => !Number(headers.get(name.replace("reset", "remaining")));
  const times = [...headers].filter(([name]) => /ratelimit.*reset/.test(name) && isSpent(name))
    .map(([, value]) => value).concat(body.match(RESET_FIELD)?.[1] ?? []).map(msUntil).filter(
      Number.isFinite,
    );
  return times.length > 0 ? wholeMs(Math.max(...times)) : undefined;
}

const wholeMs = (ms: number): number => Math.max(0, Math.ceil(ms));

/** Reads seconds, a length such as `1m30s`, a date, or seconds or milliseconds since 1970. Else NaN. */
function msUntil(text: string | null | undefined): number {
  if (!text) return NaN;
  const number = Number(text);
  if (number > 1e9) return (number > 1e12 ? number : number * 1000) - Date.now();
  if (Number.isFinite(number)) return number * 1000;
  if (text.includes(":")) return Date.parse(text) - Date.now();
  const amounts = [...text.matchAll(AMOUNT)].map(([, amount, unit]) => Number(amount) * UNIT_MS[unit!]!);
  return amounts.length > 0 ? amounts.reduce((a, b) => a + b) : NaN;
}

/** Such as "24 hours (until 2027-01-05 18:00 UTC)". */
export function waitInWords(ms: number): string {
  const minutes = Math.ceil(ms / 60_000);
  const length = minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
  const end = new Date(Date.now() + ms).toJSON()?.slice(0, 16).replace("T", " ");
  return end ? `${length} (until ${end} UTC)` : length;
}
