import { command } from "../command.ts";
import { directory, json, session, valued } from "../flags.ts";

export const why = command({
  brief: "Find the file and line, or the tool output, that a claim in the answer rests on.",
  examples: ["", '"127,460"', '"all tests pass" --run 3f9a1c2e'],
  parameters: {
    flags: {
      run: valued("RUN", "last (the default), an id or a JSON export", String),
      session,
      json,
      directory,
    },
    aliases: { s: "session", C: "directory" },
    positional: {
      kind: "tuple",
      parameters: [{
        placeholder: "CLAIM",
        brief: "A number or sentence of the answer; all of it by default",
        parse: String,
        optional: true,
      }],
    },
  },
  action: async () => (await import("../actions/why.ts")).why,
});
