import type { Failure } from "../base/errors.ts";
import type { Approval, Decision } from "../record/schema.ts";
import { allowsUrl } from "../settings/address.ts";
import { type Action, allow, ask, MASKED_VALUE, refuse, type Rules } from "./action.ts";
import { decideBeyondSandbox } from "./beyond-sandbox.ts";
import { decideRead, decideReadOutside, decideWrite } from "./paths.ts";

/** Loaded with the first command, since it brings the shell parser. */
let commands: typeof import("./commands.ts") | undefined;

/** Allows an action, asks about it or refuses it, and names the rule. */
export async function decide(action: Action, rules: Rules): Promise<Decision> {
  switch (action.kind) {
    case "read":
      return action.outside ? decideReadOutside(action, rules) : decideRead(action.path, rules);
    case "write":
      return decideWrite(action.path, rules, action.outside === "temporary");
    case "command":
      commands ??= await import("./commands.ts");
      return decideBeyondSandbox(action, commands.decideCommand(action, rules), rules);
    case "job":
      return allow("job", "the command was judged when it started");
    case "fetch":
      return rules.hosts.some((host) => allowsUrl(host, action.url))
        ? allow("allowed-host", `${action.url.host} is an allowed host`)
        : ask("host", `${action.url.host} is not an allowed host`);
    case "mcp":
      if (rules.readOnly) return refuse("read-only", "this run is --read-only");
      if (action.writesMask) return MASKED_VALUE;
      return rules.yes ? allow("yes", "--yes allows MCP tools") : ask("mcp", "an MCP tool may change things");
    case "delegate":
      return allow("delegate", "the member's own calls are judged in their turn");
  }
}

const ADVICE_BY_RULE: Record<string, string> = {
  "host": "The user can allow it with --allow-net HOST.",
  "shell-network": "The user can allow it with --allow-shell-net.",
  "open-port": "The user can allow it with --allow-shell-net.",
  "leave-sandbox": "The user can run it themselves, or approve it in a terminal.",
  "no-sandbox": "The user can allow it with --no-sandbox.",
  "clean-ignored": "Leave out -x and -X, or remove what you mean by name.",
  "unclear-command": "Spell the command out.",
};

/** The failure of a call that was refused, or asked about and not approved. */
export function refusal({ rule, reason }: Decision, answer?: Approval["answer"]): Failure {
  const isNetwork = rule === "host" || rule === "shell-network";
  return {
    code: isNetwork ? "NETWORK_BLOCKED" : "REFUSED_BY_POLICY",
    message: `rule ${rule}: ${reason}${sequel(rule, answer)}`,
  };
}

function sequel(rule: string, answer: Approval["answer"] | undefined): string {
  if (answer === "nobody") {
    return `, and nobody can approve it. ${ADVICE_BY_RULE[rule] ?? "The user can allow it with --yes."}`;
  }
  if (answer === "no") return ", and the user said no.";
  return rule === "outside-workspace"
    ? '. For a file of the project, call again with a relative path, with no leading "/". ' +
      "A file elsewhere can be read by its absolute path."
    : "";
}
