import { failureOf } from "../../base/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import { BUILT_IN_TOOLS } from "../../tools/built-in.ts";
import type { Tool } from "../../tools/tool.ts";
import { stderr, warn } from "../output.ts";
import type { Project } from "../project.ts";

/** After this long, the user is told what the wait is for. */
const TIMEOUT_MS = 2000;

/** Starts the configured servers side by side. One that does not start costs a warning and its tools. */
export async function openMcpTools(
  project: Project,
  settings: Settings,
): Promise<{ tools: Tool[]; close(): Promise<unknown> }> {
  if (Object.keys(settings.config.mcp).length === 0) return { tools: [], close: () => Promise.resolve() };
  const [{ serversOf }, { Service }, { mcpTools }] = await Promise.all([
    import("../../mcp/server.ts"),
    import("../../mcp/service.ts"),
    import("../../tools/mcp.ts"),
  ]);
  const starting = serversOf(project, settings).map(async (server) => {
    const timer = setTimeout(() => stderr.line(`Waiting for the MCP server "${server.name}"…`), TIMEOUT_MS);
    try {
      return [await Service.start(server)];
    } catch (error) {
      const { code, message } = failureOf(error);
      const text = `going on without "${server.name}" of ${server.file}\n${code}: ${message}`;
      warn(settings.secrets.mask(text));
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
