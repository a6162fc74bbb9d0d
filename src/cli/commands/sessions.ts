import { command } from "../command.ts";
import { directory, json, valued, wholeNumber } from "../flags.ts";

export const sessions = command({
  brief: "List conversations, the most recently used first.",
  examples: ["", "-n 500 --json"],
  parameters: {
    flags: { limit: valued("N", "How many to list (default 50)", wholeNumber), json, directory },
    aliases: { n: "limit", C: "directory" },
  },
  action: async () => (await import("../actions/sessions.ts")).sessions,
});
