import { buildApplication, buildRouteMap, run as dispatch } from "@stricli/core";
import manifest from "../../deno.json" with { type: "json" };
import { inert } from "../views/terminal/text.ts";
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
import { EXIT, type ExitStatus } from "./exit.ts";
import { stderr, stdout } from "./output.ts";
import type { Context } from "./command.ts";

const routes = {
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
};

export const app = buildApplication<Context>(
  buildRouteMap({ routes, docs: { brief: "The terminal agent that can show its work." } }),
  {
    name: "ivralo",
    versionInfo: { currentVersion: manifest.version },
    scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
  },
);

/** Runs one command line, and gives its exit status. */
export async function runCommand(args: string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const process = {
    stdout: { write: (text: string) => stdout.write(text) },
    // Only the parser writes here, and only to say that the command line is wrong.
    stderr: {
      write(text: string): void {
        const command = args[0] && Object.hasOwn(routes, args[0]) ? `${args[0]} ` : "";
        stderr.line(`ivralo: ${inert(text.trim())}\nSee \`ivralo ${command}--help\`.`);
        status = EXIT.usage;
      },
    },
  };
  await dispatch(app, withCommandFirst(args), { process, finish: (result) => status = result });
  return status;
}

/** `-C DIR` may stand before the command, as it does for git. */
function withCommandFirst(args: string[]): string[] {
  const [flag, folder, command, ...rest] = args;
  const isFolderFirst = flag === "-C" && folder !== undefined && command && Object.hasOwn(routes, command);
  return isFolderFirst ? [command, flag, folder, ...rest] : args;
}
