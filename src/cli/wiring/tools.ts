import type { Settings } from "../../settings/settings.ts";
import { BUILT_IN_TOOLS } from "../../tools/built-in.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Approver, ToolEnvironment } from "../../tools/toolbox.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";
import { openMcpTools } from "./mcp.ts";
import { rulesOf } from "./rules.ts";
import { shellOf } from "./shell.ts";

/** How the tools reach the user. */
export interface Attendant {
  approve?: Approver;
  /** What a slow call is doing. */
  progress(text: string): void;
}

export interface OpenTools extends AsyncDisposable {
  tools: Tool[];
  environment: ToolEnvironment;
}

/** The tools of a session. Disposing of them ends the programs that they started. */
export async function openTools(
  project: Project,
  settings: Settings,
  flags: AgentFlags,
  attendant: Attendant,
): Promise<OpenTools> {
  const rules = rulesOf(project, settings, flags);
  const shell = shellOf(project, settings, flags);
  const mcp = await openMcpTools(project, settings);
  return {
    tools: [...BUILT_IN_TOOLS, ...mcp.tools],
    environment: { rules, shell, secrets: settings.secrets, ...attendant },
    async [Symbol.asyncDispose]() {
      await Promise.all([shell.close(), mcp.close()]);
    },
  };
}
