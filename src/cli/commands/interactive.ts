import { command } from "../command.ts";
import { agentAliases, agentFlags } from "../flags.ts";

export const interactive = command({
  brief: "Start an interactive session.",
  examples: ["", "-c", "-s refactor --yes"],
  startsPrograms: true,
  parameters: { flags: agentFlags, aliases: agentAliases },
  action: async () => (await import("../actions/interactive.ts")).interactive,
});
