// Reads the steps of format 1, in history and in exports. Only tool steps differ: they did not say what they
// did, so that is told from the tools and the wordings of release 0.1.0. What is stored is never rewritten.
import { actionOf, type ToolKind } from "./call.ts";
import type { Step, ToolStep } from "./schema.ts";

export type StoredStep = Step | Omit<ToolStep, "action">;

const TOOLS = new Map<string, ToolKind & Pick<ToolStep, "layout">>([
  ["shell", { kind: "command", keys: ["command"] }],
  ["verify", { kind: "command", keys: ["command"] }],
  ["read_file", { kind: "read", keys: ["path"], layout: "numbered" }],
  ["list_files", { kind: "search", keys: ["path"], layout: "paths" }],
  ["grep", { kind: "search", keys: ["pattern"], layout: "matches" }],
  ["search", { kind: "search", keys: ["query"], layout: "matches" }],
  ["write_file", { kind: "edit", keys: ["path"] }],
  ["edit_file", { kind: "edit", keys: ["path"] }],
  ["read_url", { kind: "fetch", keys: ["url"] }],
  ["delegate", { kind: "delegate", keys: ["member", "task"] }],
]);
const REMARK = /^(?:\[[^\]\n]*[a-z] [^\]\n]*\.\]|\(no output\))$/gm;

export function upgradeStep(step: StoredStep): Step {
  if (step.kind !== "tool" || "action" in step) return step as Step;
  const { name, args, shown, failure } = step;
  const tool = TOOLS.get(name);
  const isStale = failure?.code === "CONFLICT" && failure.message.includes("changed since");
  return {
    ...step,
    failure: isStale ? { ...failure, stale: true } : failure,
    action: actionOf(tool, args),
    layout: tool?.layout,
    remarks: [...failure ? shown.split("\n", 1) : [], ...shown.match(REMARK) ?? []],
  };
}
