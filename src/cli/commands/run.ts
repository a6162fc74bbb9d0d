import { command } from "../command.ts";
import { agentAliases, agentFlags, toggle } from "../flags.ts";

export const run = command({
  brief: "Do one task. The answer goes to standard output, progress to standard error.",
  examples: [
    '"Which port does the server listen on?"',
    '--yes "Fix the failing test"',
    '-c "Now add a test for it"',
    '"Review this change" - < change.diff',
  ],
  startsPrograms: true,
  parameters: {
    flags: { ...agentFlags, json: toggle("Print the whole run as JSON in place of the answer") },
    aliases: agentAliases,
    positional: {
      kind: "array",
      parameter: {
        placeholder: "TASK",
        brief: "What to do. Piped input is added; - waits for it",
        parse: String,
      },
    },
  },
  action: async () => (await import("../actions/run.ts")).run,
});
