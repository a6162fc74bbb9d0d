import type { Settings } from "../../settings/settings.ts";
import { openShell, type Shell, type ShellSettings } from "../../workspace/shell.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";

export function shellSettings(
  { root, environment }: Project,
  { config, secrets }: Settings,
): Omit<ShellSettings, "sandbox"> {
  return { root, environment: secrets.withoutKeys(environment), writable: config.policy.writable };
}

export function shellOf(project: Project, settings: Settings, flags: AgentFlags): Shell {
  return openShell({ ...shellSettings(project, settings), sandbox: !flags.noSandbox });
}
