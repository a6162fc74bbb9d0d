import type { Style } from "../views/terminal/style.ts";
import { pad, wrap } from "../views/terminal/text.ts";
import type { Command } from "./command.ts";
import { COMMANDS, INTERACTIVE } from "./commands.ts";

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

export function mainHelp(style: Style): string {
  return [
    "ivralo: the terminal agent that can show its work",
    ...section("Examples", FIRST_STEPS, style),
    ...section("Commands", Object.entries(COMMANDS).map(([name, { brief }]) => [name, brief]), style),
    ...section("Flags of a session", flagRows(INTERACTIVE), style),
    "`ivralo COMMAND --help` has more on each command, and `ivralo --version` says\nwhich ivralo this is.",
  ].join("\n\n");
}

export function commandHelp(name: string, command: Command, style: Style): string {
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
