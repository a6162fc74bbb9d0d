import { Failed, failureOf, UsageError } from "../record/failure.ts";
import { Damage } from "./engine.ts";

// node:sqlite gives many of its errors no code, only SQLite's words.
export const BUSY = /database is (locked|busy)|locking protocol/;
export const CANNOT_WRITE = /readonly database|unable to open database|disk I\/O error/;
const FULL = /disk is full/;
const DAMAGED = /malformed|not a database|unsupported file format|no such (table|column)|already exists/;

export function explainSqliteFault(place: string, error: unknown): Error {
  if (error instanceof Failed || error instanceof UsageError) return error;
  const { code, message } = failureOf(error);
  const cause = message.replace(/ in [a-z]+ .*at offset \d+$/s, "");
  if (error instanceof Damage || DAMAGED.test(cause)) {
    return new Failed(
      "PARSE_ERROR",
      `The history in ${place} is damaged: ${cause}. Nothing was deleted. ` +
        "Restore it from a backup, or move history.db* elsewhere to start a new one.",
    );
  }
  if (code === "RESOURCE_EXHAUSTED" || FULL.test(cause)) {
    return new Failed(
      "RESOURCE_EXHAUSTED",
      `There is no room for the history in ${place}: ${cause}. What was stored is safe. Free some disk space.`,
    );
  }
  const advice = BUSY.test(cause)
    ? "Close the program that is writing to it, and try again."
    : "Check that the disk is not full, and that you may write to that folder.";
  return new Failed(
    code === "INTERNAL" ? "UNAVAILABLE" : code,
    `Cannot use the history in ${place}: ${cause}. Nothing was deleted. ${advice}`,
  );
}
