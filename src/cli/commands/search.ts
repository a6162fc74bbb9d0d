import { command } from "../command.ts";
import { directory, json, session } from "../flags.ts";

export const search = command({
  brief: "Find runs by prompt, answer, command or tool output.",
  examples: ["connection refused"],
  parameters: {
    flags: { session, json, directory },
    aliases: { s: "session", C: "directory" },
    positional: {
      kind: "array",
      minimum: 1,
      parameter: { placeholder: "WORDS", brief: "What to look for", parse: String },
    },
  },
  action: async () => (await import("../actions/search.ts")).search,
});
