// Every command, and what help and completions need to know of it.
import type { Command } from "@stricli/core";
import type { Context } from "./command.ts";
import { completions } from "./commands/completions.ts";
import { demo } from "./commands/demo.ts";
import { diff } from "./commands/diff.ts";
import { doctor } from "./commands/doctor.ts";
import { exportSession } from "./commands/export.ts";
import { prune } from "./commands/prune.ts";
import { replay } from "./commands/replay.ts";
import { run } from "./commands/run.ts";
import { runs } from "./commands/runs.ts";
import { search } from "./commands/search.ts";
import { sessions } from "./commands/sessions.ts";
import { trace } from "./commands/trace.ts";
import { trust } from "./commands/trust.ts";
import { why } from "./commands/why.ts";

export const COMMANDS: Record<string, Command<Context>> = {
  run,
  trace,
  why,
  replay,
  diff,
  export: exportSession,
  runs,
  sessions,
  search,
  doctor,
  trust,
  prune,
  demo,
  completions,
};

export interface FlagFacts {
  /** As it is typed, without its dashes. */
  name: string;
  letter: string | undefined;
  brief: string;
  /** Absent for a switch. */
  placeholder: string | undefined;
  choices: readonly string[];
}

export function flagsOf({ parameters: { flags = {}, aliases = {} } }: Command<Context>): FlagFacts[] {
  return Object.entries(flags).map(([key, flag]) => ({
    name: key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
    letter: Object.entries(aliases).find(([, target]) => target === key)?.[0],
    brief: flag.brief,
    placeholder: flag.kind === "boolean" ? undefined : flag.placeholder ?? key.toUpperCase(),
    choices: flag.kind === "enum" ? flag.values : [],
  }));
}
