import { command } from "../command.ts";
import { valued } from "../flags.ts";

export const demo = command({
  brief: "See a run and its trace, with no model or key.",
  examples: ["", "-C ivralo-demo"],
  startsPrograms: true,
  parameters: {
    flags: { directory: valued("DIR", "Put the sample workspace here, not in a temporary folder", String) },
    aliases: { C: "directory" },
  },
  action: async () => (await import("../actions/demo.ts")).demo,
});
