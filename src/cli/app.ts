import { buildApplication, buildRouteMap, run as dispatch } from "@stricli/core";
import manifest from "../../deno.json" with { type: "json" };
import { inert } from "../views/terminal/text.ts";
import { COMMANDS } from "./catalogue.ts";
import type { Context } from "./command.ts";
import { interactive } from "./commands/interactive.ts";
import { isAttended } from "./confirm.ts";
import { EXIT, type ExitStatus } from "./exit.ts";
import { commandHelp, mainHelp } from "./help.ts";
import { stderr, stdout } from "./output.ts";

const CONFIGURATION = {
  name: "ivralo",
  scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
} as const;

const isCommand = (word: string | undefined): word is string =>
  word !== undefined && Object.hasOwn(COMMANDS, word);

/** Runs one command line, and gives its exit status. */
export async function runCommand(
  line: string[],
  { ownsProcess }: Pick<Context, "ownsProcess">,
): Promise<ExitStatus> {
  const args = withCommandFirst(line);
  const [name] = args;
  const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const command = isCommand(name) ? COMMANDS[name] : undefined;
  const isSession = name === undefined || name.startsWith("-");

  if (name === "--version" || name === "-v") return print(manifest.version);
  if (flags.includes("--help") || flags.includes("-h") || name === undefined && !isAttended()) {
    return print(name && command ? commandHelp(name, command, stdout.style) : mainHelp(stdout.style));
  }

  let status: ExitStatus = EXIT.done;
  function complain(text: string): void {
    const task = !command && args.some((word) => /\s/.test(word)) ? ' For one task: ivralo run "TASK".' : "";
    stderr.line(
      `${stderr.style.red("ivralo:")} ${inert(text.trim())}\nSee \`ivralo ${
        command ? `${name} ` : ""
      }--help\`.${task}`,
    );
    status = EXIT.usage;
  }
  const app = isSession
    ? buildApplication<Context>(interactive, CONFIGURATION)
    : buildApplication<Context>(buildRouteMap({ routes: COMMANDS, docs: { brief: "" } }), CONFIGURATION);
  // The parser writes to standard error only to say that the command line is wrong.
  const process = { stdout: { write: print }, stderr: { write: complain } };
  await dispatch(app, args, { process, ownsProcess, finish: (result) => status = result });
  return status;
}

function print(text: string): ExitStatus {
  stdout.line(text);
  return EXIT.done;
}

/** `-C DIR` may stand before the command, as it does for git, and `help COMMAND` is `COMMAND --help`. */
function withCommandFirst(args: string[]): string[] {
  const [first, second, third, ...rest] = args;
  if (first === "help") return [...args.slice(1), "--help"];
  return first === "-C" && second !== undefined && isCommand(third) ? [third, first, second, ...rest] : args;
}
