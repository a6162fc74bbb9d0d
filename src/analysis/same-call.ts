import type { ToolStep } from "../record/tool-step.ts";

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
