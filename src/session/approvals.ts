import { failureOf } from "../base/errors.ts";
import { untilAborted } from "../base/time.ts";
import { LEAVE_SANDBOX } from "../policy/action.ts";
import type { Kept, Mode } from "../settings/kept-approvals.ts";
import type { ApprovalRequest, Approver, Consent } from "../tools/toolbox.ts";
import type { Project } from "./project.ts";

/** Puts a session's approvals to the user one at a time, unless the mode or an earlier "always" answers them. */
export class Approvals {
  mode: Mode = "ask";
  readonly #allowed = new Set<string>();
  #last = Promise.resolve<Consent>({ answer: "no" });

  constructor(private project: Project) {}

  readonly ask: Approver = (request) => this.#last = this.#last.then(() => this.#askNow(request));

  /** Forgets what was allowed for this session. */
  forget(): void {
    this.#allowed.clear();
  }

  /** For this session, and the workspace's later ones. */
  async changeMode(mode: Mode): Promise<void> {
    this.mode = mode;
    await this.#keep((kept) => ({ ...kept, mode }));
  }

  async #askNow(request: ApprovalRequest): Promise<Consent> {
    if (this.mode === "auto" && isCoveredByAuto(request)) return { answer: "session" };
    const { prefixes = [] } = request.decision;
    const scopes = prefixes.length > 0 ? prefixes : [scopeOf(request)];
    const kept = await this.project.keptApprovals.read();
    const isAllowed = scopes.every((scope) => this.#allowed.has(scope) || kept.prefixes.includes(scope));
    if (isAllowed) return { answer: "session" };
    if (request.signal.aborted) return { answer: "no" };

    const answered = new Promise<Consent>((answer) =>
      this.project.emit({ type: "approval", ...request, answer })
    );
    const consent = await untilAborted(answered, request.signal) ?? { answer: "no" };
    if (request.decision.rule === LEAVE_SANDBOX) return consent;
    if (consent.keep === "auto") await this.changeMode("auto");
    else if (consent.answer === "session") { for (const scope of scopes) this.#allowed.add(scope); }
    if (consent.keep === "prefixes") {
      await this.#keep((kept) => ({ ...kept, prefixes: [...new Set([...kept.prefixes, ...prefixes])] }));
    }
    return consent;
  }

  async #keep(change: (kept: Kept) => Kept): Promise<void> {
    const { keptApprovals, emit } = this.project;
    await keptApprovals.write(change(await keptApprovals.read())).catch((error) =>
      emit({
        type: "warning",
        text: `That holds for this session, but cannot be kept: ${failureOf(error).message}`,
      })
    );
  }
}

/** Edits in the workspace, and commands that stay in the sandbox: what `undo` can take back. */
export function isCoveredByAuto({ action, decision: { rule } }: ApprovalRequest): boolean {
  return rule === "edit" ||
    rule === "command" && action.kind === "command" && action.confinement === "sandbox" && !action.network;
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
