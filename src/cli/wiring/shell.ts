import type { Settings } from "../../settings/settings.ts";
import type { Shell, ShellSettings } from "../../shell/shell.ts";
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

/** Loads and starts nothing until a command needs it. */
function openShell(settings: ShellSettings): Shell {
  let opened: Promise<Shell> | undefined;
  const open = (): Promise<Shell> =>
    opened ??= Deno.build.os === "windows"
      ? import("../../shell/powershell.ts").then(({ PowerShell }) => new PowerShell(settings))
      : import("../../shell/posix-shell.ts").then(({ PosixShell }) => new PosixShell(settings));
  return {
    confinement: async () => (await open()).confinement(),
    run: async (command, options) => (await open()).run(command, options),
    close: async () => (await opened)?.close(),
  };
}
