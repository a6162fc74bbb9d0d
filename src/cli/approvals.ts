import type { Approval } from "../record/tool-step.ts";
import type { ApprovalRequest, Approver } from "../tools/toolbox.ts";
import { actionWords, renderQuestion } from "../views/terminal/approval.ts";
import type { AskLine } from "./confirm.ts";
import { stderr } from "./output.ts";
import type { Progress } from "./progress.ts";

/** Two requests with the same scope are the same question, as far as "always" goes. */
function scopeOf({ action, decision }: ApprovalRequest): string {
  const target = action.kind === "command"
    ? [action.command, action.network]
    : action.kind === "fetch"
    ? action.url.host
    : action.kind === "mcp"
    ? [action.server, action.tool]
    : null;
  return JSON.stringify([decision.rule, action.kind, target]);
}

/** Asks the user, one question at a time, and remembers what was allowed for the session. */
export function approver(askLine: AskLine, progress: Progress, session = (): string => ""): Approver {
  const allowedBySession = new Map<string, Set<string>>();

  async function ask(request: ApprovalRequest): Promise<Approval["answer"]> {
    const allowed = allowedBySession.getOrInsert(session(), new Set());
    if (allowed.has(scopeOf(request))) return "session";
    if (request.signal.aborted) return "no";
    using _paused = progress.pause();
    stderr.line(renderQuestion(request, stderr.style));
    const prompt = `  [y] yes  [a] always allow ${
      actionWords(request.action).always
    } in this session  [n] no: `;
    for (;;) {
      // It takes Enter, so that a key meant for the next message cannot approve anything.
      const answer = (await askLine(prompt, request.signal) ?? "n").trim();
      if (/^no?$/i.test(answer)) return "no";
      if (/^y(es)?$/i.test(answer)) return "once";
      if (/^a(lways)?$/i.test(answer)) break;
    }
    allowed.add(scopeOf(request));
    return "session";
  }

  let last = Promise.resolve<Approval["answer"]>("no");
  return (request) => last = last.catch(() => {}).then(() => ask(request));
}
