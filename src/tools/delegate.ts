import * as z from "zod";
import { defineTool, type Tool } from "./tool.ts";

export const DELEGATE = "delegate";

/** `members` are those who can be given a task. */
export function delegateInput(members: { name: string }[]): z.ZodType<{ member: string; task: string }> {
  return z.strictObject({ member: z.enum(members.map(({ name }) => name)), task: z.string().min(1) });
}

export function delegateTool(members: { name: string; description: string }[]): Tool {
  return defineTool({
    name: DELEGATE,
    description: "Give a large, separate task to a member, who sees nothing but the task. Members: " +
      members.map(({ name, description }) => `${name} (${description})`).join(", ") + ".",
    input: delegateInput(members),
    parallel: true,
    plan: ({ member, task }, { delegate }) => ({
      action: { kind: "delegate" },
      run: () => delegate(member, task),
    }),
  });
}
