import { command } from "../command.ts";
import { directory, json, session, toggle, valued } from "../flags.ts";

const HOURS_IN: Record<string, number> = { h: 1, d: 24, w: 7 * 24 };

/** In milliseconds. There is no `m`, which could be minutes or months. */
function age(text: string): number {
  const [, count, unit = ""] = /^(\d{1,6}) *(h|hours?|d|days?|w|weeks?)$/.exec(text.trim().toLowerCase()) ??
    [];
  const hours = HOURS_IN[unit.charAt(0)];
  if (!hours) throw new Error("it must be hours, days or weeks, such as 12h, 30d or 8w");
  return Number(count) * hours * 3_600_000;
}

export const prune = command({
  brief: "Remove old runs or a session from history.",
  examples: ["--older-than 30d", "-s scratch --yes"],
  parameters: {
    flags: {
      olderThan: valued("AGE", "Runs that began longer ago than this, such as 12h, 30d or 8w", age),
      session: { ...session, brief: "The runs of this session" },
      yes: toggle("Remove them; without it nothing is changed"),
      json,
      directory,
    },
    aliases: { s: "session", y: "yes", C: "directory" },
  },
  action: async () => (await import("../actions/prune.ts")).prune,
});
