import type { Workspace } from "../mcp/server.ts";
import type { Settings } from "../settings/settings.ts";
import { plural } from "../views/format.ts";
import { type Result, together } from "./check.ts";

export async function checkMcp(
  workspace: Workspace,
  settings: Settings,
  signal: AbortSignal,
): Promise<Result> {
  if (Object.keys(settings.config.mcp).length === 0) return { ok: true, detail: "No server is in use." };
  const { checkServers } = await import("../mcp/check.ts");
  const servers = await checkServers(workspace, settings, signal);
  return together(
    servers.map((server) =>
      "failure" in server
        ? { ok: false, detail: server.failure.message }
        : { ok: true, detail: `${server.name} starts, and has ${plural(server.tools, "tool")}` }
    ),
  );
}
