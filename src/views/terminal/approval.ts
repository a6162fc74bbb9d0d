import type { Action } from "../../policy/action.ts";
import type { Decision } from "../../record/tool-step.ts";
import { diffLine } from "./diff.ts";
import type { Style } from "./style.ts";
import { inert, lines } from "./text.ts";

export interface Question {
  member: string;
  action: Action;
  decision: Decision;
  preview?: string;
}

/** What an action would do, and what "always" would then cover. */
export function actionWords(action: Action): { verb: string; detail: string; always: string } {
  switch (action.kind) {
    case "read":
      return { verb: "read", detail: action.path, always: "reads" };
    case "write":
      return { verb: "change a file", detail: action.path, always: "edits" };
    case "command":
      return {
        verb: action.network ? "run, with the network" : "run",
        detail: action.command,
        always: "this command",
      };
    case "fetch":
      return { verb: "fetch", detail: action.url.href, always: "this host" };
    case "mcp":
      return { verb: "call", detail: `${action.tool} of ${action.server}`, always: "this tool" };
    case "delegate":
      return { verb: "delegate", detail: "", always: "delegating" };
  }
}

/** All that is being approved, with nothing left out. */
export function renderQuestion({ member, action, decision, preview }: Question, style: Style): string {
  const { verb, detail } = actionWords(action);
  const isDiff = action.kind === "write" && preview;
  return [
    `${style.yellow("?")} ${style.bold(inert(`${member} wants to ${verb}`))}  ${
      style.dim(inert(decision.reason))
    }`,
    ...[
      ...isDiff ? [] : lines(detail).map(style.cyan),
      ...lines(preview ?? "").map((line) => isDiff ? diffLine(line, style) : line),
    ].map((line) => `  ${line}`),
  ].join("\n");
}
