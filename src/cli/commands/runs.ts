import { command } from "../command.ts";
import { directory, json, session, toggle, valued, wholeNumber } from "../flags.ts";

export const runs = command({
  brief: "List a session's runs, newest first.",
  examples: ["-n 5", "--all --failed", "-s refactor --json"],
  parameters: {
    flags: {
      limit: valued("N", "How many to list (default 20)", wholeNumber),
      all: toggle("From all sessions"),
      failed: toggle("Only runs that failed or were interrupted"),
      session,
      json,
      directory,
    },
    aliases: { n: "limit", s: "session", C: "directory" },
  },
  action: async () => (await import("../actions/runs.ts")).runs,
});
