// A tool call's arguments: reading them, comparing them, and what they are about.
import type { ToolStep } from "./schema.ts";

/** Far more than any tool needs, and far less than would overflow the stack of what stores or shows them. */
const MAX_ARGUMENT_DEPTH = 100;

/** Parses a call's arguments as the model wrote them. Throws where they are not JSON, or are nested too deeply. */
export function parseArguments(text: string): unknown {
  const args: unknown = JSON.parse(text.trim() || "{}");
  for (let level = [args], depth = 0; level.length > 0; depth++) {
    if (depth > MAX_ARGUMENT_DEPTH) throw new RangeError(`more than ${MAX_ARGUMENT_DEPTH} levels of nesting`);
    level = level.flatMap((value) => typeof value === "object" && value ? Object.values(value) : []);
  }
  return args;
}

export type CallOf = Pick<ToolStep, "member" | "name" | "args">;

/** Equal for calls that mean the same: keys may come in any order, and null is no value. */
export function callKey({ member, name, args }: CallOf): string {
  return JSON.stringify([member, name, args], (_, value) => isObject(value) ? inOrder(value) : value);
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function inOrder(value: object): object {
  const given = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(given.sort(([a], [b]) => a < b ? -1 : 1));
}
