import { command } from "../command.ts";
import { directory, noRedact, out, session, toggle } from "../flags.ts";

export const exportSession = command({
  brief: "Write a whole conversation to one file.",
  examples: ["", "refactor --format md", "3f9a1c2e --only-run --out run.json"],
  parameters: {
    flags: {
      format: {
        kind: "enum",
        values: ["html", "md", "json"],
        brief: "html, unless --out ends in .md or .json",
        optional: true,
      },
      onlyRun: toggle("Just the run and those that it follows, not all of its session"),
      out,
      noRedact,
      session,
      directory,
    },
    aliases: { s: "session", C: "directory" },
    positional: {
      kind: "tuple",
      parameters: [{
        placeholder: "last|SESSION|RUN",
        brief: "The session, or a run in it",
        parse: String,
        optional: true,
      }],
    },
  },
  action: async () => (await import("../actions/export.ts")).exportSession,
});
