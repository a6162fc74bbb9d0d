// "All 9 tests pass" shares its words and its number with "7 of 9 tests pass", and says the opposite.
import type { Figure } from "./numbers.ts";
import { figuresOn, type Line, type Output } from "./outputs.ts";
import { plain } from "./words.ts";

const OUTCOMES = {
  passed: /\b(?:pass(?:e[sd]|ing)?|succe\w+|green|ok|gec(?:ti|iyor|en)\w*|basarili\w*|basariyla)\b/,
  failed: /\b(?:fail\w*|errors?|broken?|kaldi|basarisiz\w*|hata\w*)\b/,
  skipped: /\b(?:skip\w*|ignored|atlandi)\b/,
};
const CHECKS = /\b(?:test|suite|build|check|lint|compil|spec|ci\b|verif|everything|derle)/;
const NO_FAILURES = /\b(?:no|0|zero|without(?: any)?|none) (?:\w+ )?(?:fail|error)\w*|\bhatasiz/g;
const NEGATION = /\b(?:not|never|cannot|except|only|but|degil|sadece)\b|n't\b/;
/** `7 of 9`, `7 out of 9`, `7/9`. */
const SHARE = /\b(\d+) ?(?:\/|of|out of)(?: the)? ?(\d+)\b/;
/** An outcome this many characters after a number is said of that number. */
const REACH = 32;

type Outcome = keyof typeof OUTCOMES;
type Tally = [Outcome | "whole" | undefined, count: string];

const talliesByOutput = new WeakMap<Output, Tally[]>();

/** Whether a sentence says that checks went well, without exception. */
export function claimsSuccess(sentence: string): boolean {
  const text = plain(sentence).replace(NO_FAILURES, "ok");
  const [, part, whole] = SHARE.exec(text) ?? /(\d+) test\w*n (\d+)/.exec(text) ?? [];
  const isOfAll = part
    ? part === whole
    : !/\d/.test(text) || /\b(?:all|every|tum|butun|hepsi|tamami)/.test(text);
  return isOfAll && (part !== undefined || CHECKS.test(text)) && OUTCOMES.passed.test(text) &&
    !OUTCOMES.failed.test(text) && !NEGATION.test(text);
}

/** Whether a line is part of a failure, or tells of one. */
export function showsFailure({ output, text }: Line): boolean {
  const folded = plain(text).replace(NO_FAILURES, "").replace(/\b(?:fail|error)\w*\W{1,3}0\b/g, "");
  const [, part, whole] = SHARE.exec(folded) ?? [];
  return output.failed || OUTCOMES.failed.test(folded) || part !== whole && OUTCOMES.passed.test(folded);
}

/** What is said of a number: `7 passed`, `7 of 9 tests pass`, `passed: 7`. The 9 there has no outcome. */
function outcomeOf(text: string, { start, end }: Figure): Outcome | "whole" | undefined {
  const before = plain(text.slice(Math.max(0, start - REACH), start));
  if (/\d ?(?:\/|of|out of)(?: the)? ?$/.test(before)) return "whole";
  const label = /(\w+)"?(?:: *|=)$/.exec(before)?.[1] ?? /^\W*(\w+) +$/.exec(before)?.[1] ?? "";
  const after = /^(?: ?(?:\/|of|out of) ?\d+)?((?:'\w+)?(?: [a-z]+){1,3})/.exec(
    plain(text.slice(end, end + REACH)),
  );
  const words = [...after?.[1]?.split(/ (?:and|but|ve)\b/)[0]?.split(" ") ?? [], label];
  for (const word of words) {
    if (word === "total") return "whole";
    const outcome = (["passed", "failed", "skipped"] as const).find((each) => OUTCOMES[each].test(word));
    if (outcome) return outcome;
  }
}

/** Whether the claim and the line say the same of their numbers, in whatever language. */
export function outcomesAgree(sentence: string, claimed: Figure, line: Line, seen: Figure): boolean {
  const ours = outcomeOf(sentence, claimed);
  return ours !== undefined && ours !== "whole" && ours === outcomeOf(line.text, seen);
}

/** Whether the claim gives its number an outcome that the output gives to another number, or the other way. */
export function outcomesClash(sentence: string, claimed: Figure, line: Line, seen: Figure): boolean {
  const ours = outcomeOf(sentence, claimed);
  if (!ours || ours === "whole") return false;
  const theirs = outcomeOf(line.text, seen);
  if (theirs && theirs !== "whole") return theirs !== ours;
  const { output } = line;
  // Where a run of tests failed, the number that ran is not the number that passed.
  if (ours === "passed" && output.failed && CHECKS.test(plain(line.text))) return true;
  const tallies = output.kind === "command"
    ? talliesByOutput.getOrInsertComputed(output, ({ lines }) => lines.flatMap(talliesOn))
    : talliesOn(line);
  return tallies.some(([outcome, count]) => outcome === ours && count !== seen.text);
}

function talliesOn(line: Line): Tally[] {
  const folded = plain(line.text);
  if (!Object.values(OUTCOMES).some((words) => words.test(folded))) return [];
  return figuresOn(line).map((figure) => [outcomeOf(line.text, figure), figure.text]);
}
