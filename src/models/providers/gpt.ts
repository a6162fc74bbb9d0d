// What an OpenAI model can do, by the version in its name. OpenAI's API does not tell.
import { type Level, LEVELS, nearest } from "../../settings/effort.ts";

/** The first version that has each of these levels. */
const SINCE: Partial<Record<Level, number>> = { none: 5.1, xhigh: 5.2, max: 5.6 };
const ALWAYS_REASONS = /-(pro|astra|cyber)|^gpt-6\.\d-sol/;

/** Of a model that reasons. The o series counts as 5. */
export function gptVersion(name: string): number | undefined {
  const version = /^o\d/.test(name) ? 5 : Number(name.match(/^gpt-(\d+(\.\d+)?)/)?.[1]);
  return version >= 5 ? version : undefined;
}

/** The nearest level that the model has. Any other maker's is asked for the level as it is. */
export function gptEffort(name: string, wanted: Level | undefined): Level | undefined {
  const version = gptVersion(name) ?? Infinity;
  const levels = LEVELS.filter((level) => version >= (SINCE[level] ?? 0));
  return nearest(wanted, ALWAYS_REASONS.test(name) ? levels.filter((level) => level !== "none") : levels);
}
