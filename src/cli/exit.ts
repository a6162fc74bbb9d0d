import { failureOf, UsageError } from "../base/errors.ts";
import { complain } from "./output.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, needsApproval: 3, cancelled: 130 } as const;

export type ExitStatus = typeof EXIT[keyof typeof EXIT];

/** Tells the user of an error, and gives the status to exit with. */
export function report(error: unknown): ExitStatus {
  const { code, message } = failureOf(error);
  const isBug = code === "INTERNAL" && !(error instanceof UsageError);
  const text = !isBug
    ? message
    : Deno.env.get("IVRALO_DEBUG") && error instanceof Error
    ? error.stack ?? message
    : `${message}\nThis is a bug in ivralo. IVRALO_DEBUG=1 shows where.`;
  complain(text);
  return error instanceof UsageError ? EXIT.usage : code === "CANCELLED" ? EXIT.cancelled : EXIT.failed;
}
