import { type Caller, defineTool, type Tool } from "./tool.ts";

export const DELEGATE = "delegate";

/** `members` are those who can be given a task. It needs no workspace, so a replay has it too. */
export function delegateTool(members: { name: string; description: string }[]): Tool<Caller> {
  return defineTool({
    name: DELEGATE,
    action: { kind: "delegate", keys: ["member", "task"] },
    description: "Give a large, separate task to a member, who sees nothing but the task. Members: " +
      members.map(({ name, description }) => `${name} (${description})`).join(", ") + ".",
    input: {
      member: { type: "string", enum: members.map(({ name }) => name) },
      task: { type: "string", minLength: 1 },
    },
    parallel: true,
    plan: ({ member, task }, { delegate }) => ({
      action: { kind: "delegate" },
      run: () => delegate(member, task),
    }),
  });
}
