import { command } from "../command.ts";
import { agentFlags, directory, json, model, runArgument, session, toggle, trust } from "../flags.ts";

export const replay = command({
  brief: "Run a stored run again, with the answers that its tools gave last time.",
  examples: ["last", "3f9a1c2e --model ollama/qwen3:8b", "run.json --offline"],
  parameters: {
    flags: {
      offline: toggle("Play the recorded replies of the model too"),
      model,
      maxSteps: agentFlags.maxSteps,
      maxCost: agentFlags.maxCost,
      trust,
      session,
      json,
      directory,
    },
    aliases: { m: "model", s: "session", C: "directory" },
    positional: { kind: "tuple", parameters: [runArgument] },
  },
  action: async () => (await import("../actions/replay.ts")).replay,
});
