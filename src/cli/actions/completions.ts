import type { Command, Flag, ShellName } from "../command.ts";
import { stdout } from "../output.ts";

type Named = Command & { name: string };

export function completions(shell: ShellName, commands: Record<string, Command>, interactive: Command): void {
  const named = Object.entries(commands).map(([name, command]) => ({ name, ...command }));
  stdout.line({ bash, zsh, fish }[shell](named, interactive.flags));
}

/** In single quotes, in a way that all three shells read alike. */
const quoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`;

const spellings = ({ name, letter }: Flag): string[] => letter ? [`--${name}`, `-${letter}`] : [`--${name}`];

function bash(commands: Named[], sessionFlags: Flag[]): string {
  const offer = (flags: Flag[]): string => quoted([...flags.flatMap(spellings), "--help"].join(" "));
  const choices = commands.flatMap(({ flags }) => flags).filter((flag) => flag.choices.length > 0);
  return [
    "_ivralo() {",
    "  local word=${COMP_WORDS[COMP_CWORD]} offered",
    "  case ${COMP_WORDS[1]} in",
    ...commands.map(({ name, flags }) => `    ${name}) offered=${offer(flags)} ;;`),
    `    *) offered=${offer(sessionFlags)} ;;`,
    "  esac",
    "  [[ $word == -* ]] || offered=",
    `  [[ $COMP_CWORD == 1 && $word != -* ]] && offered=${
      quoted(commands.map(({ name }) => name).join(" "))
    }`,
    "  case ${COMP_WORDS[COMP_CWORD - 1]} in",
    ...choices.map((flag) => `    --${flag.name}) offered=${quoted(flag.choices.join(" "))} ;;`),
    "  esac",
    '  COMPREPLY=($(compgen -W "$offered" -- "$word"))',
    "}",
    "complete -o default -F _ivralo ivralo",
  ].join("\n");
}

function zsh(commands: Named[], sessionFlags: Flag[]): string {
  const specs = (flags: Flag[]): string =>
    flags.flatMap((flag) => {
      const values = flag.choices.length > 0 ? `(${flag.choices.join(" ")})` : "_files";
      const value = flag.placeholder ? `:${flag.placeholder}:${values}` : "";
      return spellings(flag).map((spelling) =>
        quoted(`${spelling}[${flag.brief.replace(/[[\]:]/g, "\\$&")}]${value}`)
      );
    }).join(" ");
  return [
    "#compdef ivralo",
    "_ivralo() {",
    `  local -a known=(${commands.map(({ name, brief }) => quoted(`${name}:${brief}`)).join(" ")})`,
    "  if [[ $CURRENT == 2 && $PREFIX != -* ]]; then _describe command known; return; fi",
    "  case $words[2] in",
    ...commands.map(({ name, flags }) => `    ${name}) _arguments ${specs(flags)} '*:argument:_files' ;;`),
    `    *) _arguments ${specs(sessionFlags)} ;;`,
    "  esac",
    "}",
    'if [[ $funcstack[1] == _ivralo ]]; then _ivralo "$@"; else compdef _ivralo ivralo; fi',
  ].join("\n");
}

function fish(commands: Named[], sessionFlags: Flag[]): string {
  const rules = (condition: string, flags: Flag[]): string[] =>
    flags.map(({ name, letter, brief, placeholder, choices }) =>
      [
        `complete -c ivralo -n ${quoted(condition)} -l ${name} -d ${quoted(brief)}`,
        letter && `-s ${letter}`,
        choices.length > 0 ? `-x -a ${quoted(choices.join(" "))}` : placeholder && "-r",
      ].filter(Boolean).join(" ")
    );
  return [
    ...rules("__fish_use_subcommand", sessionFlags),
    ...commands.flatMap(({ name, brief, flags }) => [
      `complete -c ivralo -n __fish_use_subcommand -f -a ${name} -d ${quoted(brief)}`,
      ...rules(`__fish_seen_subcommand_from ${name}`, flags),
    ]),
  ].join("\n");
}
