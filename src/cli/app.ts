import { buildApplication, buildRouteMap, run as dispatch } from "@stricli/core";
import manifest from "../../deno.json" with { type: "json" };
import type { Style } from "../views/terminal/style.ts";
import { pad, wrap } from "../views/terminal/text.ts";
import { type Command, type Context, isMessage } from "./command.ts";
import { COMMANDS, INTERACTIVE } from "./commands.ts";
import { isAttended } from "./input.ts";
import { complain, EXIT, type ExitStatus, stdout } from "./output.ts";

const CONFIGURATION = {
  name: "ivralo",
  scanner: {
    caseStyle: "allow-kebab-for-camel",
    allowArgumentEscapeSequence: true,
    // Only a near miss is worth a "did you mean".
    distanceOptions: {
      threshold: 3,
      weights: { insertion: 1, deletion: 2, substitution: 2, transposition: 1 },
    },
  },
} as const;

/** What people who come from other agents try, and the way to it here. */
const HINTS = new Map([
  ["exec", 'For one task: ivralo run "TASK".'],
  [
    "resume",
    "`ivralo -c` goes on with the last session, and `ivralo -s NAME` with one of `ivralo sessions`.",
  ],
  ["version", "`ivralo --version` prints it."],
  ["models", "Choose one with --model PROVIDER/NAME or IVRALO_MODEL. `ivralo doctor` checks it."],
  ["login", "Put your key in a variable such as OPENAI_API_KEY. `ivralo doctor` checks it."],
]);

const isCommand = (word: string | undefined): word is string =>
  word !== undefined && Object.hasOwn(COMMANDS, word);

/** Runs one command line, and gives its exit status. */
export async function runCommand(line: string[], ownsProcess = false): Promise<ExitStatus> {
  const args = withCommandFirst(line);
  const [name] = args;
  const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const command = isCommand(name) ? COMMANDS[name] : undefined;
  const isSession = name === undefined || name.startsWith("-") || isMessage(name);

  if (name === "--version" || name === "-v") return print(manifest.version);
  if (flags.includes("--help") || flags.includes("-h") || name === undefined && !isAttended()) {
    return print(name && command ? commandHelp(name, command, stdout.style) : mainHelp(stdout.style));
  }

  const hint = HINTS.get(name ?? "");
  if (hint) return misused(`There is no command \`${name}\`.`, hint);

  let status: ExitStatus = EXIT.done;
  const routes = Object.fromEntries(Object.entries(COMMANDS).map(([name, { parser }]) => [name, parser]));
  const app = isSession
    ? buildApplication<Context>(INTERACTIVE.parser, CONFIGURATION)
    : buildApplication<Context>(buildRouteMap({ routes, docs: { brief: "" } }), CONFIGURATION);
  // The parser writes to standard error only to say that the command line is wrong.
  const errors = new Set<string>();
  const process = { stdout: { write: print }, stderr: { write: (text: string) => errors.add(text.trim()) } };
  await dispatch(app, args, { process, ownsProcess, runCommand, finish: (result) => status = result });
  if (errors.size === 0) return status;
  const task = !command && args.some(isMessage) ? ' For one task: ivralo run "TASK".' : "";
  return misused(...errors, `See \`ivralo ${command ? `${name} ` : ""}--help\`.${task}`);
}

function print(text: string): ExitStatus {
  stdout.line(text);
  return EXIT.done;
}

function misused(...lines: string[]): ExitStatus {
  complain(lines.join("\n"));
  return EXIT.usage;
}

/** Flags may stand before the command, as they do for git, and `help COMMAND` is `COMMAND --help`. */
function withCommandFirst(args: string[]): string[] {
  if (args[0] === "help") return [...args.slice(1), "--help"];
  let at = 0;
  for (let word; (word = args[at])?.startsWith("-") && word !== "--";) at += takesValue(word) ? 2 : 1;
  const word = args[at];
  return isCommand(word) ? [word, ...args.toSpliced(at, 1)] : args;
}

function takesValue(word: string | undefined): boolean {
  return [INTERACTIVE, ...Object.values(COMMANDS)].flatMap(({ flags }) => flags).some((
    { name, letter, placeholder },
  ) => placeholder && (word === `--${name}` || word === `-${letter}`));
}

const MAX_WIDTH = 100;

const FIRST_STEPS: [string, string][] = [
  ["ivralo demo", "See it work, with no model or key"],
  ["ivralo", "Start a session; -c goes on with the last"],
  ['ivralo "Explain this project"', "Start one with this message"],
  ['ivralo run "Fix the failing test"', "Do one task"],
  ["ivralo trace last", "See every step that it took"],
  ['ivralo why "127,460"', "Check a claim in its answer"],
];

function section(title: string, rows: [string, string][], { bold, width }: Style): string[] {
  if (rows.length === 0) return [];
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  const lines = rows.flatMap(([term, text]) =>
    wrap([{ text }], Math.max(20, Math.min(width, MAX_WIDTH) - indent))
      .map((line, i) => (pad(i === 0 ? `  ${term}` : "", indent) + line).trimEnd())
  );
  return [[bold(title), ...lines].join("\n")];
}

function flagRows(command: Command): [string, string][] {
  return command.flags.map(({ name, letter, placeholder, choices, brief }) => [
    `${letter ? `-${letter},` : "   "} --${name} ${choices.join("|") || (placeholder ?? "")}`.trimEnd(),
    brief,
  ]);
}

function mainHelp(style: Style): string {
  return [
    "ivralo: the terminal agent that can show its work",
    ...section("Examples", FIRST_STEPS, style),
    ...section("Commands", Object.entries(COMMANDS).map(([name, { brief }]) => [name, brief]), style),
    ...section("Flags of a session", flagRows(INTERACTIVE), style),
    "`ivralo COMMAND --help` has more on each command, and `ivralo --version` says\nwhich ivralo this is.",
  ].join("\n\n");
}

function commandHelp(name: string, command: Command, style: Style): string {
  const { positional } = command.parser.parameters;
  const args = !positional
    ? []
    : positional.kind === "array"
    ? [positional.parameter]
    : positional.parameters;
  return [
    ...section("Examples", command.examples.map((example) => [`ivralo ${name} ${example}`, ""]), style),
    wrap([{ text: command.brief }], Math.min(style.width, MAX_WIDTH)).join("\n"),
    ...section("Arguments", args.map(({ placeholder = "", brief }) => [placeholder, brief]), style),
    ...section("Flags", flagRows(command), style),
  ].join("\n\n");
}
