import type { Word, WordPart } from "unbash";
import type { Rules } from "../action.ts";

/** Where a command runs, as `cd` spelled it. Undefined where that cannot be told. */
export type Folder = string | undefined;

/** One argument, as far as it can be told without running anything. */
export interface Arg {
  /** For an `unknown` one, its source. */
  text: string;
  /** A `glob` has yet to be matched against the disk, which makes it any number of `match`es. */
  kind: "plain" | "glob" | "match" | "unknown";
}

export const plain = (text: string): Arg => ({ text, kind: "plain" });
export const unknown = (text: string): Arg => ({ text, kind: "unknown" });

/** Programs that are given no path work on the current folder. */
export const orHere = (paths: Arg[]): Arg[] => paths.length > 0 ? paths : [plain(".")];

const MAX_SPELLINGS = 256;

/** The name of a program, without its folder. File systems that ignore case find `RM` too. */
export function programName(arg: Arg | undefined): string {
  return arg?.text.split(/[\\/]/).at(-1)?.toLowerCase().replace(/\.exe$/, "") ?? "";
}

/** A word after its quotes, braces, `~`, `$HOME` and `$PWD`. */
export function expandWord(word: Word, folder: Folder, rules: Rules): Arg[] {
  const parts = word.parts ?? [];
  let spellings = [word.parts ? "" : word.value];
  for (const part of parts) {
    const pieces = piecesOf(part, folder, rules);
    if (!pieces || pieces.length * spellings.length > MAX_SPELLINGS) return [unknown(word.value)];
    spellings = spellings.flatMap((start) => pieces.map((piece) => start + piece));
  }
  const isGlob = parts.some((part) => part.type === "Glob");
  const hasQuotedGlob = parts.some((part) => part.type !== "Glob" && /[*?]/.test(part.text));
  if (isGlob && hasQuotedGlob) return [unknown(word.value)];
  return spellings.map((text) => {
    const kind = isGlob ? "glob" : "plain";
    if (!text.startsWith("~") || /^["'\\]/.test(word.text)) return { text, kind };
    const [, user = "", rest] = text.match(/^~([^/]*)(.*)$/s) ?? [];
    const homes = rules.platform === "darwin" ? "/Users" : "/home";
    const start = user === "" ? rules.home : /^\w/.test(user) ? `${homes}/${user}` : undefined;
    return start === undefined ? unknown(text) : { text: start + rest, kind };
  });
}

function piecesOf(part: WordPart, folder: Folder, rules: Rules): string[] | undefined {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "Glob":
      return part.kind === "bracket" ? undefined : [part.text];
    case "DoubleQuoted": {
      const pieces = part.parts.map((each) =>
        each.type === "Literal" ? each.value : valueOf(each.text, folder, rules)
      );
      return pieces.includes(undefined) ? undefined : [pieces.join("")];
    }
    case "BraceExpansion":
      return /^\{[\w./-]*(,[\w./-]*)+\}$/.test(part.text) ? part.text.slice(1, -1).split(",") : undefined;
    default: {
      const value = valueOf(part.text, folder, rules);
      return value === undefined ? undefined : [value];
    }
  }
}

/** The few expansions whose value is known. */
export function valueOf(expansion: string, folder: Folder, { home, root }: Rules): string | undefined {
  if (/^\$(HOME|\{HOME(:?[?-][^}]*)?\})$/.test(expansion)) return home;
  if (/^(\$PWD|\$\{PWD(:?[?-][^}]*)?\}|\$\(pwd\)|`pwd`)$/.test(expansion)) return folder;
  if (expansion === "$(git rev-parse --show-toplevel)") return root;
  return expansion === "$?" ? "0" : undefined;
}

/** All that a program reads, where it is known to do nothing else. */
export interface Reads {
  /** Files whose contents it may show. */
  files?: Arg[];
  /** Paths of which it shows only names, sizes and times. */
  names?: Arg[];
  /** Set where it also reads what is in the folders among `files`. */
  search?: Search;
}

export interface Search {
  followsLinks: boolean;
  /** Whether it opens a file, or enters a folder, of this name. */
  picks(entry: Deno.DirEntry): boolean;
}

export interface Scanned {
  /** In order, each with its dashes. */
  options: { name: string; value?: string }[];
  operands: Arg[];
}

/**
 * Sorts arguments by a list of known options: first the letters, then the long names, with a colon after
 * each that takes a value, as in `"nA: color include:"`. Undefined where an option is not listed.
 * `stopsAtOperand` is for programs that run the rest as a command.
 */
export function scanOptions(args: Arg[], known: string, stopsAtOperand = false): Scanned | undefined {
  const [letters = "", ...names] = known.split(" ");
  const options: Scanned["options"] = [];
  const operands: Arg[] = [];
  for (let i = 0; i < args.length; i++) {
    const { text, kind } = args[i]!;
    const isOption = /^-./s.test(text);
    if (text === "--" || !isOption && stopsAtOperand) {
      return { options, operands: operands.concat(args.slice(isOption ? i + 1 : i)) };
    }
    if (!isOption) {
      operands.push(args[i]!);
      continue;
    }
    // A repository chooses its file names, and may have one that reads as an option.
    if (kind === "match") return undefined;
    const bundle = text.startsWith("--") ? longOption(text, names) : shortOptions(text, letters);
    if (!bundle) return undefined;
    for (const { name, value, needsNext } of bundle) {
      if (needsNext && (args[++i]?.kind ?? "match") === "match") return undefined;
      options.push({ name, value: needsNext ? args[i]!.text : value });
    }
  }
  return { options, operands };
}

type Bundle = { name: string; value?: string; needsNext?: boolean }[];

function longOption(text: string, names: string[]): Bundle | undefined {
  const [, name = "", value] = text.match(/^--([^=]*)(?:=(.*))?$/s) ?? [];
  const takesValue = names.includes(`${name}:`);
  if (!takesValue && !names.includes(name)) return undefined;
  return [{ name: `--${name}`, value, needsNext: takesValue && value === undefined }];
}

function shortOptions(text: string, letters: string): Bundle | undefined {
  const bundle: Bundle = [];
  for (let i = 1; i < text.length; i++) {
    const letter = text[i]!;
    if (letter === ":" || !letters.includes(letter) && !/\d/.test(letter)) return undefined;
    if (letters.includes(`${letter}:`)) {
      return [...bundle, { name: `-${letter}`, value: text.slice(i + 1), needsNext: i + 1 === text.length }];
    }
    bundle.push({ name: `-${letter}` });
  }
  return bundle;
}

export function hasOption({ options }: Scanned, ...names: string[]): boolean {
  return options.some(({ name }) => names.includes(name));
}

export function optionValues({ options }: Scanned, ...names: string[]): string[] {
  return options.filter(({ name }) => names.includes(name)).map(({ value }) => value ?? "");
}
