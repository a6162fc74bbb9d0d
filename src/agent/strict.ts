import { claimsFeedback, unsupportedClaims } from "../analysis/claims.ts";
import type { Thread } from "../record/thread.ts";

/** What to tell the lead of an answer that it is about to give. Undefined where its claims are supported. */
export async function claimsNote({ run, earlier }: Thread, answer: string): Promise<string | undefined> {
  const claims = await unsupportedClaims({ run: { ...run, answer }, earlier });
  return claims.length > 0 ? claimsFeedback(claims) : undefined;
}
