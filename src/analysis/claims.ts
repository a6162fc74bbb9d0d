// The check of an answer: which of its claims the steps do not bear out, and how to say so.
import { slice } from "../base/text.ts";
import type { Run } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import type { Claim } from "./why/claim.ts";
import { TELLS_OF_WORK } from "./why/lexicon.ts";
import { plain } from "./why/words.ts";

/** A digit, code, a quotation, a file's name, a flag or a symbol. */
const TOKEN = /[\d`"“_]|\w\.[a-z]|--\w|[a-z][A-Z]|[a-z]file\b/;
const MAX_QUOTE_LENGTH = 160;

/** False only where there is surely nothing to check. */
export function mayHaveClaims({ answer }: Pick<Run, "answer">): boolean {
  return answer !== null && (TOKEN.test(answer) || TELLS_OF_WORK.test(plain(answer)));
}

/**
 * The unsupported claims of `thread.run.answer`, in order, each once, and at most ten of a kind. `nearest` is the step that says otherwise,
 * where one does. It reads only the record, so it serves any agent's runs, and loads `why` only if it must.
 */
export async function unsupportedClaims(thread: Thread): Promise<Claim[]> {
  if (!mayHaveClaims(thread.run)) return [];
  const { problemsOf } = await import("./why/why.ts");
  return problemsOf(thread);
}

/** Such as `"The tests pass", but the last test run failed (step 7: 1 failed, 2 passed)`. */
export function claimWords(claim: Claim, run: Run): string {
  const { nearest } = claim;
  const ofRun = nearest?.run === run.id ? "" : " of an earlier turn";
  return statement(claim) + (nearest ? ` (step ${nearest.step}${ofRun}: ${quote(nearest.text)})` : "");
}

/** What to tell the model that made these claims. It knows no step by its number. */
export function claimsFeedback(claims: Claim[]): string {
  return [
    "Your answer makes claims that this conversation's tool calls do not bear out:",
    ...claims.map((claim) =>
      `- ${statement(claim)}${claim.nearest ? `. The record has: ${quote(claim.nearest.text)}` : ""}`
    ),
    "Check each one with your tools, or correct it or take it out. Then give your whole answer again.",
  ].join("\n");
}

function statement({ kind, text, reason }: Claim): string {
  return `${kind === "change" ? `that ${text} was changed` : `"${text}"`}, but ${
    reason ?? "no tool output supports it"
  }`;
}

function quote(line: string): string {
  const text = line.replace(/^[\s=]+|[\s=]+$/g, "").replace(/\s+/g, " ");
  return text.length > MAX_QUOTE_LENGTH ? `${slice(text, 0, MAX_QUOTE_LENGTH)}…` : text;
}
