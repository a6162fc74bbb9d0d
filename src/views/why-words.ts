// What `why` found, in words, for any view.
import type { Citation, Shortfall, Verdict } from "../analysis/why/why.ts";

export const VERDICT_WORDS: Record<Verdict, string> = {
  found: "found",
  derived: "derived",
  from_prompt: "from the prompt",
  unsupported: "unsupported",
};

/** Why the nearest thing is no source. */
export const SHORTFALL_WORDS: Record<Shortfall, string> = {
  differs: "it says something else",
  other_subject: "the same number, about something else",
  own_words: "the model wrote this itself",
  report: "a member's report, with no tool output beneath it",
  not_shown: "the model was never shown this",
  failed: "it tells of another outcome",
};

/** The file and line or the address, where a source has one. */
export function placeOf({ file, line, url }: Citation): string | undefined {
  return file && line ? `${file}:${line}` : file ?? url;
}
