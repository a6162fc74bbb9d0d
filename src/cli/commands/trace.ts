import { command } from "../command.ts";
import {
  directory,
  json,
  noRedact,
  out,
  runArgument,
  session,
  toggle,
  valued,
  wholeNumber,
} from "../flags.ts";

const requestNumber = (text: string): number | "last" =>
  text.toLowerCase() === "last" ? "last" : wholeNumber(text);

export const trace = command({
  brief: "Show every step of a run, and what the model saw.",
  examples: ["last", "3f9a1c2e --step 4", "--request last --raw", "--html --out trace.html"],
  parameters: {
    flags: {
      full: toggle("Show all of every output"),
      step: valued("N", "Show all of one step", wholeNumber),
      request: valued("N", "Show the run's Nth model request, or the last", requestNumber),
      raw: toggle("With --request: print the body exactly as it was sent"),
      html: toggle("Write the trace as a page that stands alone"),
      out,
      otel: toggle("Send the run to IVRALO_OTEL_ENDPOINT as spans"),
      noRedact,
      session,
      json,
      directory,
    },
    aliases: { s: "session", C: "directory" },
    positional: { kind: "tuple", parameters: [runArgument] },
  },
  action: async () => (await import("../actions/trace.ts")).trace,
});
