import type { Settings } from "../../settings/settings.ts";
import { openShell, type Shell } from "../../workspace/shell.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";

export function shellOf(
  { root, environment }: Project,
  { config, secrets }: Settings,
  flags: AgentFlags,
): Shell {
  return openShell({
    root,
    environment: secrets.withoutKeys(environment),
    sandbox: !flags.noSandbox,
    writable: config.policy.writable,
  });
}
