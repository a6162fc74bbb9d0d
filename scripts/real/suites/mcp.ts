import { join } from "node:path";
import { CACHE, execute, exists, type SetUp } from "../programs.ts";

export const setUp: SetUp = async () => {
  const prefix = join(CACHE, "mcp");
  const program = join(prefix, "node_modules", ".bin", "mcp-server-everything");
  if (!await exists(join(prefix, "node_modules", "@modelcontextprotocol", "server"))) {
    const packages = [
      "@modelcontextprotocol/server-everything@2026.8.31",
      "@modelcontextprotocol/server@2.6.0",
    ];
    await execute(["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, ...packages]);
  }
  return { MCP_EVERYTHING: program, MCP_PACKAGES: prefix };
};
