import { command } from "../command.ts";
import { directory, json, session, valued, wholeNumber } from "../flags.ts";

export const search = command({
  brief: "Find runs by prompt, answer, command or tool output.",
  examples: ["connection refused", "-s refactor -n 5 parseConfig"],
  parameters: {
    flags: {
      limit: valued("N", "How many runs to list (default 20)", wholeNumber),
      session: { ...session, brief: "Look only in this session" },
      json,
      directory,
    },
    aliases: { n: "limit", s: "session", C: "directory" },
    positional: {
      kind: "array",
      minimum: 1,
      parameter: { placeholder: "WORDS", brief: "What to look for", parse: String },
    },
  },
  action: async () => (await import("../actions/search.ts")).search,
});
