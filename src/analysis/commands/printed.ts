// Tells which file a shell command prints, where that is plain to see.
import { posix } from "../../base/path.ts";
import { programsOf } from "./shell.ts";

/** How the lines of an output map to the lines of files. */
export interface Layout {
  file?: string;
  /** The number of the first line, where the lines follow on from it. */
  first?: number;
  /** Each line opens with its own number, or with its file and number. */
  prefix?: "number" | "number:" | "file:number:";
  /** The folder that the files in the prefixes are relative to. */
  folder?: string;
}

/** Flags of these programs that take the next word as their value. */
const TAKES_VALUE: Record<string, RegExp> = {
  head: /^-[nc]$/,
  tail: /^-[nc]$/,
  nl: /^-[bwsv]$/,
  grep: /^-[ABCme]$/,
  rg: /^-[ABCmegt]$/,
};

/** For one pipeline of plain commands, which may follow a `cd`. */
export function layoutOfCommand(command: string): Layout {
  const stages = programsOf(command);
  const [, folder = ""] = stages[0]?.words[0] === "cd" && stages[0].then === "&&"
    ? stages.shift()!.words
    : [];
  const hasExpansion = /[`<]|\$[({\w]/.test(command.replace(/'[^']*'|"[^"$`]*"/g, ""));
  if (hasExpansion || stages.some(({ then, outputs }) => !/^\|?$/.test(then) || outputs.length > 0)) {
    return {};
  }
  const layout = stages.reduce<Layout | undefined>((input, { words }) => afterStage(words, input), undefined);
  return { ...layout, folder, file: layout?.file && inFolder(folder, layout.file) };
}

export function inFolder(folder: string, file: string): string {
  return posix.join(posix.isAbsolute(file) ? "" : folder, file);
}

/** `piped` is the layout of what the stage before this one prints. */
function afterStage([program = "", ...words]: string[], piped: Layout | undefined): Layout {
  const isOption = (word: string, i: number): boolean =>
    word.startsWith("-") || (TAKES_VALUE[program]?.test(words[i - 1] ?? "") ?? false);
  const options = ` ${words.filter(isOption).join(" ")} `;
  const operands = words.filter((word, i) => !isOption(word, i));
  const isSearch = program === "grep" || program === "rg";
  const script = program === "sed" || isSearch && !options.includes(" -e ") ? operands.shift() : undefined;
  const [file = ""] = operands;
  const isOneFile = operands.length === 1 && !/[*?[{~]/.test(file);
  const input = operands.length === 0 ? piped ?? {} : isOneFile ? { file, first: 1 } : {};
  const has = (letters: string): boolean => new RegExp(` -[a-zA-Z]*[${letters}]`).test(options);
  const from = (line: string | undefined): Layout => ({
    ...input,
    first: line && input.first ? input.first + Number(line) - 1 : undefined,
  });

  switch (program) {
    case "cat":
    case "nl": {
      if (program === "cat" && !has("nb")) return has("s") ? from(undefined) : input;
      const numbersEveryLine = program === "cat" ? !has("bs") : /^ -b ?a $/.test(options);
      return input.first === 1 && numbersEveryLine
        ? { file: input.file, prefix: "number" }
        : { ...input, prefix: "number" };
    }
    case "head":
      return input;
    case "tail":
      return from(/ (?:-n ?|--lines=)\+(\d+) /.exec(options)?.[1]);
    case "sed":
      if (options !== " -n " || !/^[\d,$p; ]+$/.test(script ?? "")) return {};
      return from(/^(\d+)(?:,[\d$]+)?p$/.exec(script ?? "")?.[1]);
    case "grep":
    case "rg":
      if (has("clL")) return {};
      if (!has("n") && !options.includes(" --line-number ")) return has("r") ? {} : from(undefined);
      if (piped && operands.length === 0) {
        return input.first === 1 ? { file: input.file, prefix: "number:" } : {};
      }
      // One name may be a folder's, and then each line names its file.
      return isOneFile && !has("H") && /\.\w+$/.test(file)
        ? { file, prefix: "number:" }
        : { prefix: "file:number:" };
    default:
      return {};
  }
}
