import type { Arg } from "./words.ts";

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
