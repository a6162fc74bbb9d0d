import { command } from "../command.ts";
import { directory, json, session, toggle, valued } from "../flags.ts";

export const prune = command({
  brief: "Remove old runs or a session from history.",
  examples: ["--older-than 30d", "-s scratch --yes"],
  parameters: {
    flags: {
      olderThan: valued("AGE", "Such as 12h, 30d or 8w", String),
      session,
      yes: toggle("Remove them; without it nothing is changed"),
      json,
      directory,
    },
    aliases: { s: "session", y: "yes", C: "directory" },
  },
  action: async () => (await import("../actions/prune.ts")).prune,
});
