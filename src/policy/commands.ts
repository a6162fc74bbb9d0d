import type { Decision } from "../record/tool-step.ts";
import { type Action, allow, ask, refuse, type Rules } from "./action.ts";

const WIPES_WORKSPACE = /(^|[;&|]\s*)(rm\s+-\w*r\w*|(rmdir|rd)(\s+\/[sq])+)\s+(\.|\.\/|\*)\s*($|[;&|])/i;
const ONLY_READS = /^(ls|cat|pwd|head|tail|wc)( +[\w-][\w./-]*)*$/;

export function decideCommand(action: Extract<Action, { kind: "command" }>, rules: Rules): Decision {
  const { command, network, confinement } = action;
  if (WIPES_WORKSPACE.test(command)) {
    return refuse("delete-workspace", "this would delete the whole workspace");
  }
  if (!network && ONLY_READS.test(command) && !command.includes("..")) {
    return allow("read-only-command", "it only reads the workspace");
  }
  if (rules.readOnly) return refuse("read-only", "this run is --read-only");
  if (network && !rules.allowShellNet) return ask("shell-network", "this command would use the network");
  if (confinement === "missing") {
    return ask("no-sandbox", "no sandbox works here, so it would run unconfined");
  }
  return rules.yes ? allow("yes", "--yes allows commands") : ask("command", "this command may change things");
}
