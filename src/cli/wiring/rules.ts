import { UsageError } from "../../base/errors.ts";
import type { Rules } from "../../policy/action.ts";
import { HOST_EXAMPLES, parseHost } from "../../settings/address.ts";
import { configFolder } from "../../settings/folders.ts";
import type { Settings } from "../../settings/settings.ts";
import { resolvePath } from "../../workspace/paths.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";

export function rulesOf(project: Project, { config: { policy } }: Settings, flags: AgentFlags): Rules {
  const hosts = (flags.allowNet ?? []).flatMap((text) => text.match(/\S+/g) ?? []);
  const wrong = hosts.find((host) => !parseHost(host));
  if (wrong) throw new UsageError(`--allow-net: "${wrong}" is not ${HOST_EXAMPLES}.`);
  const settingsFolder = configFolder(project.environment);
  return {
    platform: Deno.build.os,
    root: project.root,
    home: project.home,
    settingsFolder: settingsFolder && resolvePath(project.root, settingsFolder),
    list: Deno.readDirSync,
    yes: flags.yes ?? false,
    readOnly: flags.readOnly ?? false,
    allowShellNet: flags.allowShellNet ?? false,
    hosts: [...policy.hosts, ...hosts],
    allow: policy.allow,
    refuse: policy.refuse,
  };
}
