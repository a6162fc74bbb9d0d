import { join } from "node:path";
import { CACHE, execute, exists, type SetUp } from "../programs.ts";

export const setUp: SetUp = async () => {
  const prefix = join(CACHE, "mcp");
  const program = join(prefix, "node_modules", ".bin", "mcp-server-everything");
  if (!await exists(program)) {
    const everything = "@modelcontextprotocol/server-everything@2026.8.31";
    await execute(["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, everything]);
  }
  return { MCP_EVERYTHING: program };
};
