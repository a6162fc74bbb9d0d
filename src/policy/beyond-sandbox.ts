import type { Decision } from "../record/schema.ts";
import { ask, type CommandAction, LEAVE_SANDBOX, refuse, type Rules } from "./action.ts";

/** What a call that asks for more than the sandbox gives adds to the `decision` on its command. */
export function decideBeyondSandbox(action: CommandAction, decision: Decision, rules: Rules): Decision {
  const { leavesSandbox, port, network } = action;
  if (decision.verdict === "refuse" || !leavesSandbox && !port) return decision;
  if (rules.readOnly) return refuse("read-only", "this run is --read-only");
  // No flag, list or mode gives this.
  if (leavesSandbox) return ask(LEAVE_SANDBOX, "it would run outside the sandbox, with all your rights");
  if (network || rules.allowShellNet) return decision;
  const also = decision.verdict === "ask" ? `, and ${decision.reason}` : "";
  return ask("open-port", `it would open port ${port} of the sandbox to your browser${also}`);
}
