import { command } from "../command.ts";
import { directory, json, session } from "../flags.ts";

export const diff = command({
  brief: "Compare two runs.",
  examples: ["3f9a1c2e last", "run.json last"],
  parameters: {
    flags: { session, json, directory },
    aliases: { s: "session", C: "directory" },
    positional: {
      kind: "tuple",
      parameters: [{ placeholder: "RUN", brief: "One run", parse: String }, {
        placeholder: "RUN",
        brief: "The other",
        parse: String,
      }],
    },
  },
  action: async () => (await import("../actions/diff.ts")).diff,
});
