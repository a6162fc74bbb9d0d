import { buildCommand, type Command, type CommandContext, type TypedCommandParameters } from "@stricli/core";
import { EXIT, type ExitStatus, report } from "./exit.ts";

export interface Context extends CommandContext {
  /** False inside the interactive session, which needs its permissions again afterwards. */
  ownsProcess: boolean;
  finish(status: ExitStatus): void;
}

interface Declaration<Flags extends Record<string, unknown>, Args extends unknown[]> {
  brief: string;
  /** What follows the command's name. Its help opens with these. */
  examples: string[];
  /** Any other command gives up that permission as it starts. */
  startsPrograms?: true;
  parameters: NoInfer<TypedCommandParameters<Flags, Args, Context>>;
  /** The code that does the work, loaded only when the command runs. */
  action(): Promise<(flags: Flags, ...args: Args) => ExitStatus | void | Promise<ExitStatus | void>>;
}

const examplesByCommand = new Map<Command<Context>, string[]>();

export function examplesOf(command: Command<Context>): string[] {
  return examplesByCommand.get(command) ?? [];
}

export function command<Flags extends Record<string, unknown>, Args extends unknown[]>(
  { brief, examples, startsPrograms, parameters, action }: Declaration<Flags, Args>,
): Command<Context> {
  const built = buildCommand<Flags, Args, Context>({
    docs: { brief },
    parameters,
    async func(flags, ...args) {
      if (this.ownsProcess && !startsPrograms) Deno.permissions.revokeSync({ name: "run" });
      this.finish(await action().then((act) => act(flags, ...args)).catch(report) ?? EXIT.done);
    },
  });
  examplesByCommand.set(built, examples);
  return built;
}
