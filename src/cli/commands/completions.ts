import { command } from "../command.ts";

const SHELLS = ["bash", "zsh", "fish"] as const;

export type ShellName = typeof SHELLS[number];

function shellName(text: string): ShellName {
  const name = SHELLS.find((shell) => shell === text.toLowerCase());
  if (!name) throw new Error(`it must be one of ${SHELLS.join(", ")}`);
  return name;
}

export const completions = command({
  brief: "Print a completion script for bash, zsh or fish.",
  examples: [
    "bash > ~/.local/share/bash-completion/completions/ivralo",
    'zsh > "${fpath[1]}/_ivralo"',
    "fish > ~/.config/fish/completions/ivralo.fish",
  ],
  parameters: {
    positional: {
      kind: "tuple",
      parameters: [{
        placeholder: "SHELL",
        brief: SHELLS.join(", "),
        parse: shellName,
        proposeCompletions: () => SHELLS,
      }],
    },
  },
  action: async () => (await import("../actions/completions.ts")).completions,
});
