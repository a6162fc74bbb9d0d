// The verdict on a sentence, by the words that it shares with what the model saw.
import type { Citation, Support } from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import { claimsSuccess, showsFailure } from "./outcomes.ts";
import { cite, type Line } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import { swapsAWord } from "./swaps.ts";
import { findSwitch } from "./switches.ts";
import { hasAnyWord, matchingWords, plain, wordsIn } from "./words.ts";

/** The share of a sentence's words that its sources must have between them. */
const MIN_COVERAGE = 0.45;
/** The share that the best of them must have alone. */
const MIN_ON_ONE_LINE = 0.2;
/** A further line is cited only for adding this share. */
const MIN_GAIN = 0.08;
const NEGATED = /(?:\b(?:not|never|cannot|no longer)|n['’]t)\b(?! only)(?=((?: \w+){1,2}))/g;
const NOT_IN_CODE = /![\w(=]/;
const MAX_SOURCES = 3;

export function explainWords(sentence: string, terms: Terms, evidence: Evidence): Support {
  const isSuccess = claimsSuccess(sentence);
  const pointer = new Pointer(evidence.shown, terms);
  const citeWords = (line: Line): Citation => cite(line, matchingWords(line.text, [...terms.keys()]));
  const setting = findSwitch(sentence, terms, evidence.shown);
  const sources = setting ? [setting.line] : covering(pointer, (line) => !isSuccess || !showsFailure(line));
  const [best] = sources;
  if (best && (setting ? !setting.agrees : isDenial(sentence, best.text) || swapsAWord(sentence, sources))) {
    return { verdict: "unsupported", sources: [], nearest: { ...citeWords(best), shortfall: "differs" } };
  }
  if (best) return { verdict: "found", sources: sources.map(citeWords) };

  // "Make all tests pass" is no reason to believe that they do.
  const given = isSuccess ? [] : covering(new Pointer(evidence.given, terms));
  if (given.length > 0 && !swapsAWord(sentence, given)) {
    return { verdict: "from_prompt", sources: given.map(citeWords) };
  }

  for (const [shortfall, corpus] of evidence.excluded) {
    const [line] = covering(new Pointer(corpus, terms));
    if (line) return { verdict: "unsupported", sources: [], nearest: { ...citeWords(line), shortfall } };
  }
  const line = evidence.shown.lines[pointer.best[0] ?? -1];
  const shortfall = line && isSuccess && showsFailure(line) ? "failed" : "differs";
  return { verdict: "unsupported", sources: [], nearest: line && { ...citeWords(line), shortfall } };
}

/** Whether one text has a "not" before a word that the other has with none. */
function isDenial(a: string, b: string): boolean {
  const denies = (text: string, other: string): boolean =>
    negatedStems(other).length === 0 && !NOT_IN_CODE.test(other) && hasAnyWord(other, negatedStems(text));
  return denies(a, b) || denies(b, a);
}

function negatedStems(text: string): string[] {
  return [...plain(text).matchAll(NEGATED)].flatMap(([, after = ""]) => wordsIn(after)[0]?.stem ?? []);
}

/** The few lines that have enough of the words between them, best first; or none. */
function covering(pointer: Pointer, mayCite: (line: Line) => boolean = () => true): Line[] {
  const { lines } = pointer.corpus;
  const candidates = pointer.best.filter((index) => lines[index] && mayCite(lines[index]));
  const chosen = candidates.slice(0, 1);
  if (pointer.onLine(chosen[0] ?? -1) < MIN_ON_ONE_LINE) return [];
  let coverage = pointer.scoreOfAll(chosen);
  while (chosen.length < MAX_SOURCES) {
    const totals = candidates.map((index) => pointer.scoreOfAll([...chosen, index]));
    const best = Math.max(...totals);
    if (best - coverage < MIN_GAIN) break;
    chosen.push(candidates[totals.indexOf(best)] ?? -1);
    coverage = best;
  }
  if (coverage < MIN_COVERAGE) return [];
  // One word in common adds to the coverage, but would tell the reader nothing.
  return chosen.filter((index, i) => i === 0 || pointer.stemsOn(index).length > 1).flatMap((index) =>
    lines[index] ?? []
  );
}
