import type { Settings } from "../../settings/settings.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Project } from "../project.ts";

export function openMcpTools(
  _project: Project,
  _settings: Settings,
): Promise<{ tools: Tool[]; close(): Promise<void> }> {
  return Promise.resolve({ tools: [], close: () => Promise.resolve() });
}
