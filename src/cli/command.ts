// How a command is declared, and what help and completions read of it.
import {
  buildCommand,
  type Command as Parser,
  type CommandContext,
  type TypedCommandParameters,
} from "@stricli/core";
import { EXIT, type ExitStatus, report } from "./output.ts";

export interface Context extends CommandContext {
  /** False inside the interactive session, which needs its permissions again afterwards. */
  ownsProcess: boolean;
  /** Runs another command line in this process. */
  runCommand(line: string[]): Promise<ExitStatus>;
  finish(status: ExitStatus): void;
}

interface Description {
  brief: string;
  /** What follows the command's name. Its help opens with these. */
  examples: string[];
}

interface Declaration<Flags extends Record<string, unknown>, Args extends unknown[]> extends Description {
  /** Any other command gives up that permission as it starts. */
  startsPrograms?: true;
  parameters: NoInfer<TypedCommandParameters<Flags, Args, Context>>;
  /** The code that does the work, loaded only when the command runs. */
  action(
    context: Context,
  ): Promise<(flags: Flags, ...args: Args) => ExitStatus | void | Promise<ExitStatus | void>>;
}

export interface Command extends Description {
  flags: Flag[];
  parser: Parser<Context>;
}

export interface Flag {
  /** As it is typed, without its dashes. */
  name: string;
  letter: string | undefined;
  brief: string;
  /** Absent for a switch. */
  placeholder: string | undefined;
  choices: readonly string[];
}

/** A flag has the same letter in every command. */
const LETTERS: Record<string, string> = {
  continue: "c",
  session: "s",
  model: "m",
  yes: "y",
  directory: "C",
  limit: "n",
};

export function command<Flags extends Record<string, unknown>, Args extends unknown[]>(
  { brief, examples, startsPrograms, parameters, action }: Declaration<Flags, Args>,
): Command {
  const keys = Object.keys(parameters.flags ?? {}).filter((key) => key in LETTERS);
  const parser = buildCommand<Flags, Args, Context>({
    docs: { brief },
    parameters: { ...parameters, aliases: Object.fromEntries(keys.map((key) => [LETTERS[key], key])) },
    async func(flags, ...args) {
      if (this.ownsProcess && !startsPrograms) Deno.permissions.revokeSync({ name: "run" });
      this.finish(await action(this).then((act) => act(flags, ...args)).catch(report) ?? EXIT.done);
    },
  });
  const flags = Object.entries(parser.parameters.flags ?? {}).map(([key, flag]) => ({
    name: key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
    letter: LETTERS[key],
    brief: flag.brief,
    placeholder: flag.kind === "boolean" ? undefined : flag.placeholder ?? key.toUpperCase(),
    choices: flag.kind === "enum" ? flag.values : [],
  }));
  return { brief, examples, flags, parser };
}
