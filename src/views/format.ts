// Figures in words. `Intl` is avoided because its first use takes longer than all the rest of a command.
import type { Cost, Totals } from "../record/summary.ts";

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function thousands(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function share(part: number, whole: number): string {
  const percent = Math.floor(100 * part / whole);
  return percent < 1 ? "under 1%" : `${percent}%`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours > 0 ? `${hours}h${twoDigits(minutes)}m` : `${minutes}m${twoDigits(seconds % 60)}s`;
}

/** As `duration`, but a short time does not come out as zero. */
export function fineDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : duration(ms);
}

export function size(bytes: number): string {
  const units = ["KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length, Math.floor(Math.log2(bytes) / 10));
  return power < 1 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${units[power - 1]}`;
}

export function cost({ usd, unpriced, local }: Cost): string {
  const dollars = `$${usd.toFixed(usd >= 1 || usd === 0 ? 2 : usd >= 0.0001 ? 4 : 6)}`;
  if (unpriced) return usd > 0 ? `${dollars}+?` : "?";
  return usd === 0 && local ? "local" : dollars;
}

export function tokens({ input, output }: Totals["tokens"]): string {
  return `${thousands(input)} tokens in, ${thousands(output)} out`;
}

export function failureCounts(failures: Totals["failures"]): string {
  return failures.map(([code, count]) => `${count} ${code}`).join(", ") || "none";
}

/** In the machine's own time zone. */
export function localTime(instant: number): string {
  return toTheMinute(instant - new Date(instant).getTimezoneOffset() * 60_000);
}

export function today(): string {
  return localTime(Date.now()).slice(0, "YYYY-MM-DD".length);
}

/** For a file that may be read anywhere. */
export function utcTime(instant: number): string {
  return `${toTheMinute(instant)} UTC`;
}

function toTheMinute(instant: number): string {
  return new Date(instant).toISOString().slice(0, 16).replace("T", " ");
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}
