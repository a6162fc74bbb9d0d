// How a command is declared, and what help and completions read of it.
import {
  buildCommand,
  type Command as Parser,
  type CommandContext,
  type TypedCommandParameters,
} from "@stricli/core";
import type { Agent } from "../importers/logs.ts";
import type { SessionOptions } from "../session/session.ts";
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

interface Switch {
  kind: "boolean";
  brief: string;
  optional: true;
  withNegated: false;
}

interface Valued<T> {
  kind: "parsed";
  brief: string;
  placeholder: string;
  optional: true;
  parse: (text: string) => T;
}

export function toggle(brief: string): Switch {
  return { kind: "boolean", brief, optional: true, withNegated: false };
}

export function valued<T>(placeholder: string, brief: string, parse: (text: string) => T): Valued<T> {
  return { kind: "parsed", brief, placeholder, optional: true, parse };
}

interface Word {
  placeholder: string;
  brief: string;
  parse: (text: string) => string;
}

/** An argument that is no flag. */
export function word(placeholder: string, brief: string, parse: Word["parse"] = String): Word {
  return { placeholder, brief, parse };
}

/** A command's one argument, which may be left out. */
export function optional(
  ...described: Parameters<typeof word>
): { kind: "tuple"; parameters: [Word & { optional: true }] } {
  return { kind: "tuple", parameters: [{ ...word(...described), optional: true }] };
}

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new Error("it must be a whole number from 1 up");
}

export function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ""));
  if (amount > 0 && Number.isFinite(amount)) return amount;
  throw new Error("it must be an amount of dollars, such as 0.50");
}

export function sessionName(text: string): string {
  const name = text.trim().normalize();
  // deno-lint-ignore no-control-regex
  if (/^[^\x00-\x1f\x7f-\x9f]{1,100}$/.test(name)) return name;
  throw new Error("a session's name is 1 to 100 characters on one line");
}

const HOURS_IN: Record<string, number> = { h: 1, d: 24, w: 7 * 24 };

/** In milliseconds. There is no `m`, which could be minutes or months. */
export function age(text: string): number {
  const [, count, unit = ""] = /^(\d{1,6}) *(h|hours?|d|days?|w|weeks?)$/.exec(text.trim().toLowerCase()) ??
    [];
  const hours = HOURS_IN[unit.charAt(0)];
  if (!hours) throw new Error("it must be hours, days or weeks, such as 12h, 30d or 8w");
  return Number(count) * hours * 3_600_000;
}

export function requestNumber(text: string): number | "last" {
  return text.toLowerCase() === "last" ? "last" : wholeNumber(text);
}

export const AGENT_NAMES = ["claude", "codex", "pi", "opencode", "gemini"] as const satisfies Agent[];

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type ShellName = typeof SHELLS[number];

export function shellName(text: string): ShellName {
  const name = SHELLS.find((shell) => shell === text.toLowerCase());
  if (!name) throw new Error(`it must be one of ${SHELLS.join(", ")}`);
  return name;
}

/** One word is more likely a mistyped command, and must not start a run. */
export const isMessage = (text: string): boolean => /\S\s+\S/.test(text);

export function firstMessage(text: string): string {
  if (isMessage(text)) return text;
  throw new Error("it is no command, and a first message is several words in quotes");
}

/** What `run` and the interactive session both take. */
export type AgentFlags = {
  [Name in Exclude<keyof SessionOptions, "attended" | "defaultName" | "strict">]?: SessionOptions[Name];
};

/** What most commands take. */
export type CommonFlags = { session?: string; json?: boolean; directory?: string };
