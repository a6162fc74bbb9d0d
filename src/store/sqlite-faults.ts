import { attempt, Failed, failureOf, UsageError } from "../record/failure.ts";
import { dirname } from "../record/path.ts";
import { Damage } from "./engine.ts";

// node:sqlite gives many of its errors no code, only SQLite's words.
export const BUSY = /database is (locked|busy)|locking protocol/;
export const CANNOT_WRITE = /readonly database|unable to open database|disk I\/O error/;
const FULL = /disk is full/;
const FULL_BELOW_BYTES = 64 * 1024;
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
  if (code === "RESOURCE_EXHAUSTED" || FULL.test(cause) || CANNOT_WRITE.test(cause) && isOnFullDisk(place)) {
    return new Failed(
      "RESOURCE_EXHAUSTED",
      `There is no room for the history in ${place}: ${cause}. What was stored is safe. Free some disk space.`,
    );
  }
  const advice = BUSY.test(cause)
    ? "Close the program that is writing to it, and try again."
    : "Check that you may write to that folder, and that no quota is used up.";
  return new Failed(
    code === "INTERNAL" ? "UNAVAILABLE" : code,
    `Cannot use the history in ${place}: ${cause}. Nothing was deleted. ${advice}`,
  );
}

/** Where the files beside the database do not fit, SQLite reports only an I/O error. */
function isOnFullDisk(file: string): boolean {
  // An import would slow down every start.
  const disk = attempt(() => globalThis.process.getBuiltinModule("node:fs").statfsSync(dirname(file)));
  return disk !== undefined && disk.bavail * disk.bsize < FULL_BELOW_BYTES;
}
