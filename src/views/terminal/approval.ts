import type { Action } from "../../policy/action.ts";
import type { Decision, ToolStep } from "../../record/schema.ts";
import { diffLine, type Style } from "./style.ts";
import { inert, lines } from "./text.ts";

export interface Question {
  step: Pick<ToolStep, "member">;
  action: Action;
  decision: Decision;
  preview?: string;
}

/** The rules whose reason would only repeat the heading. */
const SELF_EVIDENT = ["edit", "mcp"];

/** What an action would do, and what "always" would then cover. */
function actionWords(action: Action): { verb: string; detail: string; always: string } {
  switch (action.kind) {
    case "read":
      return { verb: "read a file", detail: action.path, always: "reads" };
    case "write":
      return { verb: "change a file", detail: action.path, always: "edits" };
    case "command":
      return {
        verb: action.network ? "run a command, with the network" : "run a command",
        detail: action.command,
        always: "this command",
      };
    case "fetch":
      return { verb: "fetch a page", detail: action.url.href, always: "this host" };
    case "mcp":
      return { verb: "call a tool", detail: `${action.tool} of ${action.server}`, always: "this tool" };
    case "delegate":
      return { verb: "delegate", detail: "", always: "delegating" };
  }
}

/** All that is being approved, with nothing left out, and the ways to approve it. */
export function renderQuestion(
  { step: { member }, action, decision, preview }: Question,
  style: Style,
): string {
  const { verb, detail, always } = actionWords(action);
  const isDiff = action.kind === "write" && preview;
  return [
    `${style.yellow("?")} ${style.bold(inert(`${member} wants to ${verb}`))}`,
    ...[
      ...SELF_EVIDENT.includes(decision.rule) ? [] : [style.dim(inert(`Asked because ${decision.reason}.`))],
      ...isDiff ? [] : lines(detail).map(style.cyan),
      ...lines(preview ?? "").map((line) => isDiff ? diffLine(line, style) : line),
      `[y] yes  [a] always allow ${always} in this session`,
    ].map((line) => `  ${line}`),
  ].join("\n");
}
