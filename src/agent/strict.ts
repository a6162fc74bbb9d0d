import { unsupportedNumbers } from "../analysis/why/why.ts";
import type { Thread } from "../record/thread.ts";

/** What to tell the lead of an answer that it is about to give. Undefined where its claims are supported. */
export function claimsNote({ run, earlier }: Thread, answer: string): string | undefined {
  const numbers = [...unsupportedNumbers({ run: { ...run, answer }, earlier })];
  if (numbers.length === 0) return undefined;
  return `No tool output supports ${numbers.join(", ")}. Check that or take it out, then answer again.`;
}
