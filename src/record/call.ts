// A tool call's arguments: reading them, comparing them, and what they are about.
import { asText } from "../base/text.ts";
import type { CallAction, ToolStep } from "./schema.ts";

/** Far more than any tool needs, and far less than would overflow the stack of what stores or shows them. */
const MAX_ARGUMENT_DEPTH = 100;

/** Parses a call's arguments as the model wrote them. Throws where they are not JSON, or are nested too deeply. */
export function parseArguments(text: string): unknown {
  const args: unknown = JSON.parse(text.trim() || "{}");
  if (isDeeperThan(args, MAX_ARGUMENT_DEPTH)) {
    throw new RangeError(`more than ${MAX_ARGUMENT_DEPTH} levels of nesting`);
  }
  return args;
}

export type CallOf = Pick<ToolStep, "member" | "name" | "args">;

/** Equal for calls that mean the same: keys may come in any order, and null is no value. */
export function callKey({ member, name, args }: CallOf): string {
  return JSON.stringify([member, name, args], (_, value) => isObject(value) ? inOrder(value) : value);
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function inOrder(value: object): object {
  const given = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(given.sort(([a], [b]) => a < b ? -1 : 1));
}

/** What a tool's calls do, and the arguments that say to what. */
export type ToolKind = Pick<CallAction, "kind" | "keys">;

/** What tools that say nothing of themselves most often call their main argument. */
const USUAL_KEYS = ["command", "pattern", "url", "query", "path"];

export function actionOf(tool: ToolKind | undefined, args: unknown): CallAction {
  const kind = tool?.kind ?? "other";
  if (!isObject(args)) return { kind, subject: asText(args), keys: [] };
  const given = new Map(Object.entries(args));
  const wanted = tool?.keys ?? USUAL_KEYS.filter((key) => given.has(key)).slice(0, 1);
  const keys = wanted.every((key) => given.has(key)) ? wanted : [];
  return { kind, subject: keys.map((key) => asText(given.get(key))).join(": "), keys };
}

/** Empty for a call that is no command. */
export function commandOf({ action }: ToolStep): string {
  return action.kind === "command" ? action.subject : "";
}

export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}
