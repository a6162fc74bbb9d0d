import type { ApprovalRequest, Approver, Consent } from "../tools/toolbox.ts";
import { renderQuestion } from "../views/terminal/approval.ts";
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

const PROMPT = "  [n] no, with a reason if you like: ";
const HINT = '  Answer y, a or n. To tell the model why not: "no, use tabs instead".';

function consentIn(line: string): Consent | undefined {
  if (/^y(es)?$/i.test(line)) return { answer: "once" };
  if (/^a(lways)?$/i.test(line)) return { answer: "session" };
  const no = /^no?(?:$|[\s,.:;!]+)(.*)/is.exec(line);
  return no ? { answer: "no", reason: no[1] } : undefined;
}

/** Asks the user, one question at a time, and remembers what was allowed for the session. */
export function approver(askLine: AskLine, progress: Progress, session = (): string => ""): Approver {
  const allowedBySession = new Map<string, Set<string>>();

  async function ask(request: ApprovalRequest): Promise<Consent> {
    const allowed = allowedBySession.getOrInsert(session(), new Set());
    if (allowed.has(scopeOf(request))) return { answer: "session" };
    if (request.signal.aborted) return { answer: "no" };
    using _paused = progress.pause(request);
    stderr.line(renderQuestion(request, stderr.style));
    for (;;) {
      // It takes Enter, so that a key meant for the next message cannot approve anything.
      const consent = consentIn((await askLine(PROMPT, request.signal) ?? "n").trim());
      if (consent?.answer === "session") allowed.add(scopeOf(request));
      if (consent) return consent;
      stderr.line(stderr.style.yellow(HINT));
    }
  }

  let last = Promise.resolve<Consent>({ answer: "no" });
  return (request) => last = last.catch(() => {}).then(() => ask(request));
}
