import { command } from "../command.ts";
import { directory, toggle } from "../flags.ts";

export const trust = command({
  brief: "Review and trust this workspace's own settings.",
  examples: ["", "--yes"],
  parameters: {
    flags: { yes: toggle("Trust them without being asked"), directory },
    aliases: { y: "yes", C: "directory" },
  },
  action: async () => (await import("../actions/trust.ts")).trust,
});
