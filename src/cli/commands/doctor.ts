import { command } from "../command.ts";
import { directory, json, trust } from "../flags.ts";

export const doctor = command({
  brief: "Check the machine, the model and the settings.",
  examples: ["", "--json"],
  startsPrograms: true,
  parameters: {
    flags: { json, trust, directory },
    aliases: { C: "directory" },
  },
  action: async () => (await import("../actions/doctor.ts")).doctor,
});
