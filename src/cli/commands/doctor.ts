import { command } from "../command.ts";
import { directory, json, model, trust } from "../flags.ts";

export const doctor = command({
  brief: "Check the machine, the model and the settings.",
  examples: ["", "--model ollama/qwen3:8b", "--json"],
  startsPrograms: true,
  parameters: {
    flags: { model, json, trust, directory },
    aliases: { m: "model", C: "directory" },
  },
  action: async () => (await import("../actions/doctor.ts")).doctor,
});
