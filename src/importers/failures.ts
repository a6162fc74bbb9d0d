// Other agents' errors, as failures of ours.
import type { Failure, FailureCode } from "../base/errors.ts";
import { numberIn } from "./values.ts";

const MAX_MESSAGE_LENGTH = 500;

export const LOG_ENDS: Failure = {
  code: "INTERRUPTED",
  message: "The log does not show how this ended.",
};

const TOOL_SIGNS: [RegExp, FailureCode][] = [
  [/interrupted|aborted|cancell?ed/i, "CANCELLED"],
  [/doesn't want to|rejected|denied|requires approval|blocked|haven't granted/i, "REFUSED_BY_POLICY"],
  [/timed out/i, "TIMEOUT"],
  [/to replace|old_?(string|text)|exact text|occurrences|expected lines/i, "PATCH_CONFLICT"],
  [/modified since|not been read/i, "CONFLICT"],
  [/not found|does not exist|no such|ENOENT/i, "NOT_FOUND"],
  [/invalid|validation/i, "INVALID_ARGUMENT"],
];

const STATUS_CODES: Record<number, FailureCode> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  413: "RESOURCE_EXHAUSTED",
  429: "RATE_LIMITED",
};

/** A line is never cut, since half of a secret could no longer be masked. */
function messageOr(line: string | undefined, fallback: string): string {
  return line && line.length <= MAX_MESSAGE_LENGTH ? line : fallback;
}

/** A command's error comes before or after what it printed, and any other tool's stands first. */
export function toolFailure(shown: string, isCommand: boolean): Failure {
  const lines = shown.replace(/<\/?tool_use_error>/g, "").trim().split("\n");
  for (const line of isCommand ? [lines.at(-1), lines[0]] : [lines[0]]) {
    const code = TOOL_SIGNS.find(([sign]) => sign.test(line ?? ""))?.[1];
    if (code) return { code, message: messageOr(line, "The call failed.") };
  }
  return { code: "COMMAND_FAILED", message: messageOr(lines[0], "The call failed.") };
}

export function requestFailure(text = "", given?: number): { failure: Failure; status?: number } {
  const status = given ?? numberIn(text, /(?:^|status:? |Error: )([45]\d\d)\b/);
  const code = /too long|context (window|length)/i.test(text)
    ? "RESOURCE_EXHAUSTED"
    : STATUS_CODES[status ?? 0] ?? (/(rate|usage).limit/i.test(text) ? "RATE_LIMITED" : "UNAVAILABLE");
  return { status, failure: { code, message: messageOr(text.trim(), "The request failed.") } };
}
