import type { Failure } from "../record/failure.ts";
import type { Approval, Decision } from "../record/tool-step.ts";
import { type Action, allow, ask, refuse, type Rules } from "./action.ts";
import { decideCommand } from "./commands.ts";
import { decideRead, decideWrite } from "./paths.ts";

/** Allows an action, asks about it or refuses it, and names the rule. */
export function decide(action: Action, rules: Rules): Decision {
  switch (action.kind) {
    case "read":
      return decideRead(action.path, rules);
    case "write":
      return decideWrite(action.path, rules);
    case "command":
      return decideCommand(action, rules);
    case "fetch":
      return rules.hosts.some((host) => [action.url.hostname, action.url.host].includes(host.toLowerCase()))
        ? allow("allowed-host", `${action.url.host} is an allowed host`)
        : ask("host", `${action.url.host} is not an allowed host`);
    case "mcp":
      if (rules.readOnly) return refuse("read-only", "this run is --read-only");
      return rules.yes ? allow("yes", "--yes allows MCP tools") : ask("mcp", "an MCP tool may change things");
    case "delegate":
      return allow("delegate", "the member's own calls are judged in their turn");
  }
}

const FLAG_FOR_RULE: Record<string, string> = {
  "host": "--allow-net HOST",
  "shell-network": "--allow-shell-net",
  "no-sandbox": "--no-sandbox",
};

/** The failure of a call that was refused, or asked about and not approved. */
export function refusal({ rule, reason }: Decision, answer?: Approval["answer"]): Failure {
  const isNetwork = rule === "host" || rule === "shell-network";
  const sequel = answer === "nobody"
    ? `, and nobody can approve it. The user can allow it with ${FLAG_FOR_RULE[rule] ?? "--yes"}.`
    : answer === "no"
    ? ", and the user said no."
    : "";
  return {
    code: isNetwork ? "NETWORK_BLOCKED" : "REFUSED_BY_POLICY",
    message: `rule ${rule}: ${reason}${sequel}`,
  };
}
