// Installs five other agents. Their tests run where there is no network but loopback.
import { join } from "node:path";
import { CACHE, execute, exists, fromDebian, type SetUp } from "../programs.ts";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.4",
  "@earendil-works/pi-coding-agent@1.12.0",
  "opencode-ai@1.19.5",
  "@google/gemini-cli@0.72.0",
  // pi needs a newer Node than Debian has.
  `node-linux-${process.arch}@22`,
];

export const within = [
  ...["unshare", "--map-root-user", "--net", "sh", "-c"],
  'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"',
  "sh",
];

export const setUp: SetUp = async () => {
  await fromDebian("/usr/sbin/ip", "iproute2");
  const prefix = join(CACHE, "agents");
  if (!await exists(join(prefix, "package-lock.json"))) {
    await execute(["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, ...PACKAGES]);
  }
  return { AGENT_MODULES: join(prefix, "node_modules") };
};
