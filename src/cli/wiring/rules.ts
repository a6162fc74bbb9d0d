import type { Rules } from "../../policy/action.ts";
import type { Settings } from "../../settings/settings.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";

export function rulesOf({ root, home }: Project, { config: { policy } }: Settings, flags: AgentFlags): Rules {
  return {
    root,
    home,
    yes: flags.yes ?? false,
    readOnly: flags.readOnly ?? false,
    allowShellNet: flags.allowShellNet ?? false,
    hosts: [...policy.hosts, ...flags.allowNet ?? []],
    allow: policy.allow,
    refuse: policy.refuse,
  };
}
