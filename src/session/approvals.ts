import { untilAborted } from "../base/time.ts";
import type { ApprovalRequest, Approver, Consent } from "../tools/toolbox.ts";
import type { SessionListener } from "./events.ts";

/** Puts a session's approvals to the user one at a time, and remembers what was allowed for good. */
export class Approvals {
  readonly #allowed = new Set<string>();
  #last = Promise.resolve<Consent>({ answer: "no" });

  constructor(private emit: SessionListener) {}

  readonly ask: Approver = (request) => this.#last = this.#last.then(() => this.#askNow(request));

  forget(): void {
    this.#allowed.clear();
  }

  async #askNow(request: ApprovalRequest): Promise<Consent> {
    if (this.#allowed.has(scopeOf(request))) return { answer: "session" };
    if (request.signal.aborted) return { answer: "no" };
    const answered = new Promise<Consent>((answer) => this.emit({ type: "approval", ...request, answer }));
    const consent = await untilAborted(answered, request.signal) ?? { answer: "no" };
    if (consent.answer === "session") this.#allowed.add(scopeOf(request));
    return consent;
  }
}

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
