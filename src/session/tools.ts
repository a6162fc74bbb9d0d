// A session's tools: the policy's rules, the shell and the MCP servers.
import { attempt, failureOf, UsageError } from "../base/errors.ts";
import type { Rules } from "../policy/action.ts";
import { HOST_EXAMPLES, parseHost } from "../settings/address.ts";
import { configFolder, CREDENTIALS } from "../settings/folders.ts";
import type { Settings } from "../settings/settings.ts";
import { Jobs } from "../shell/jobs.ts";
import type { Shell, ShellSettings } from "../shell/shell.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { shell as shellTool, shellDescription } from "../tools/shell.ts";
import type { Tool } from "../tools/tool.ts";
import type { Approver, ToolEnvironment } from "../tools/toolbox.ts";
import { privateFolder, resolvePath } from "../workspace/paths.ts";
import type { Project } from "./project.ts";

export interface ToolOptions {
  yes?: boolean;
  readOnly?: boolean;
  allowNet?: readonly string[];
  allowShellNet?: boolean;
  noSandbox?: boolean;
}

export interface OpenTools extends AsyncDisposable {
  tools: Tool[];
  environment: ToolEnvironment;
}

/** The tools of a session. Disposing of them ends the programs that they started. */
export async function openTools(project: Project, options: ToolOptions, ask?: Approver): Promise<OpenTools> {
  const settings = await project.settings();
  const rules = rulesOf(project, settings, options);
  const { shell, tools } = await openShell({
    ...shellSettings(project, settings),
    sandbox: !options.noSandbox,
  });
  const jobs = new Jobs(shell);
  const mcp = await openMcpTools(project, settings);
  return {
    tools: [...tools, ...mcp.tools],
    environment: {
      rules,
      shell,
      jobs,
      secrets: settings.secrets,
      secretSources: await project.secretSources(),
      approve: ask,
      report: project.emit,
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([jobs.close().then(() => shell.close()), mcp.close()]);
    },
  };
}

function rulesOf(project: Project, { config: { policy } }: Settings, options: ToolOptions): Rules {
  const hosts = (options.allowNet ?? []).flatMap((text) => text.match(/\S+/g) ?? []);
  const wrong = hosts.find((host) => !parseHost(host));
  if (wrong) throw new UsageError(`--allow-net: "${wrong}" is not ${HOST_EXAMPLES}.`);
  const { home } = project;
  const settingsFolder = configFolder(project.environment);
  return {
    platform: Deno.build.os,
    root: project.root,
    home,
    settingsFolder: settingsFolder && resolvePath(project.root, settingsFolder),
    credentials: () =>
      CREDENTIALS.flatMap((path) => home ? attempt(() => resolvePath(home, path)) ?? [] : []),
    privateFolder: attempt(() => privateFolder(project.root)),
    list: Deno.readDirSync,
    yes: options.yes ?? false,
    readOnly: options.readOnly ?? false,
    allowShellNet: options.allowShellNet ?? false,
    hosts: [...policy.hosts, ...hosts],
    allow: policy.allow,
    refuse: policy.refuse,
  };
}

export function shellSettings(
  { root, environment }: Project,
  { config, secrets }: Settings,
): Omit<ShellSettings, "sandbox"> {
  return { root, environment: secrets.withoutKeys(environment), writable: config.policy.writable };
}

/** After this long, the user is told what the wait is for. */
const NOTICE_AFTER_MS = 2000;

/** Starts the configured servers side by side. One that does not start costs a warning and its tools. */
async function openMcpTools(
  project: Project,
  settings: Settings,
): Promise<{ tools: Tool[]; close(): Promise<unknown> }> {
  if (Object.keys(settings.config.mcp).length === 0) return { tools: [], close: () => Promise.resolve() };
  const [{ serversOf }, { Service }, { mcpTools }] = await Promise.all([
    import("../mcp/server.ts"),
    import("../mcp/service.ts"),
    import("../tools/mcp.ts"),
  ]);
  const starting = serversOf(project, settings).map(async (server) => {
    const timer = setTimeout(
      () => project.emit({ type: "notice", text: `Waiting for the MCP server "${server.name}"…` }),
      NOTICE_AFTER_MS,
    );
    try {
      return [await Service.start(server)];
    } catch (error) {
      const { code, message } = failureOf(error);
      const text = `going on without "${server.name}" of ${server.file}\n${code}: ${message}`;
      project.emit({ type: "warning", text: settings.secrets.mask(text) });
      return [];
    } finally {
      clearTimeout(timer);
    }
  });
  const services = (await Promise.all(starting)).flat();
  return {
    tools: mcpTools(services, BUILT_IN_TOOLS.map(({ spec }) => spec.name)),
    close: () => Promise.all(services.map((service) => service.close())),
  };
}

/** The shell, and the built-in tools as they are for it. */
async function openShell(settings: ShellSettings): Promise<{ shell: Shell; tools: Tool[] }> {
  if (Deno.build.os !== "windows") return { shell: lazyPosixShell(settings), tools: BUILT_IN_TOOLS };
  const { PowerShell } = await import("../shell/powershell.ts");
  const shell = new PowerShell(settings);
  const spec = { ...shellTool.spec, description: shellDescription(shell.name) };
  return { shell, tools: BUILT_IN_TOOLS.map((tool) => tool === shellTool ? { ...tool, spec } : tool) };
}

/** Loads and starts nothing until a command needs it. */
function lazyPosixShell(settings: ShellSettings): Shell {
  let opened: Promise<Shell> | undefined;
  const open = (): Promise<Shell> =>
    opened ??= import("../shell/posix-shell.ts").then(({ PosixShell }) => new PosixShell(settings));
  return {
    confinement: async () => (await open()).confinement(),
    run: async (command, options) => (await open()).run(command, options),
    view: async () => (await open()).view(),
    forward: async (port) => (await open()).forward(port),
    close: async () => (await opened)?.close(),
  };
}
