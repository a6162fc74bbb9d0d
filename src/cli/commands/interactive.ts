import { command } from "../command.ts";
import { agentAliases, agentFlags } from "../flags.ts";

/** One word is more likely a mistyped command, and must not start a run. */
export const isMessage = (text: string): boolean => /\S\s+\S/.test(text);

function message(text: string): string {
  if (isMessage(text)) return text;
  throw new Error("it is no command, and a first message is several words in quotes");
}

export const interactive = command({
  brief: "Start an interactive session.",
  examples: [],
  startsPrograms: true,
  parameters: {
    flags: agentFlags,
    aliases: agentAliases,
    positional: {
      kind: "tuple",
      parameters: [{ placeholder: "MESSAGE", brief: "The first message", parse: message, optional: true }],
    },
  },
  action: async () => (await import("../actions/interactive.ts")).interactive,
});
