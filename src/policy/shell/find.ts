import { type Arg, orHere, plain, programName, unknown } from "./words.ts";

const TEST_WITH_VALUE =
  /^-(i?(name|path|wholename|regex)|regextype|type|size|perm|user|group|links|[acm](time|min)|newermt|(min|max)depth|printf)$/;
const TEST =
  /^(-(print0?|ls|prune|quit|empty|depth|xdev|not|and|or|[ao]|readable|executable|true|false)|[!()])$/;
const RUNS = /^-(exec|ok)(dir)?$/;

interface Find {
  starts: Arg[];
  expression: Arg[];
}

export function splitFind(args: Arg[]): Find {
  const rest = args.slice(/^-[HLP]$/.test(args[0]?.text ?? "") ? 1 : 0);
  const end = rest.findIndex(({ text }) => /^[-!(]/.test(text));
  const starts = end < 0 ? rest : rest.slice(0, end);
  return { starts: orHere(starts), expression: rest.slice(starts.length) };
}

/** Whether it only tests and prints, and follows no link. */
export function onlyFinds(args: Arg[]): boolean {
  const { expression } = splitFind(args);
  for (let i = 0; i < expression.length; i++) {
    const { text } = expression[i]!;
    if (TEST_WITH_VALUE.test(text)) i++;
    else if (!TEST.test(text)) return false;
  }
  return args[0]?.text !== "-L" && expression.every(({ kind }) => kind === "plain");
}

/** The commands that a `find` runs on what it finds. `-delete` counts as `rm`. */
export function commandsOfFind(words: Arg[]): Arg[][] {
  const found = namesPrintedBy(words);
  const commands: Arg[][] = [];
  let open: Arg[] | undefined;
  for (const arg of words) {
    if (open && /^[;+]$/.test(arg.text)) open = undefined;
    else if (open) open.push(...arg.text === "{}" ? found : [arg]);
    else if (RUNS.test(arg.text)) commands.push(open = []);
    else if (arg.text === "-delete") commands.push([plain("rm"), ...found]);
  }
  return commands;
}

/** What an `ls` or a `find` prints, where that is all that a folder holds. */
export function namesPrintedBy([program, ...args]: Arg[]): Arg[] {
  const allIn = ({ text, kind }: Arg): Arg =>
    kind === "unknown" ? unknown(text) : { text: `${text}/*`, kind: "glob" };
  if (programName(program) === "ls" && args.every(({ text }) => /^(-\w+|\.)$/.test(text))) {
    return [allIn(plain("."))];
  }
  if (programName(program) === "find") {
    const { starts, expression } = splitFind(args);
    const tests = expression.map(({ text }) => `${text} `).join("").split(/-(?:exec|ok|delete)/)[0]!;
    const narrowing = tests.replace(/-((min|max)depth \d+|type [fd]|i?name \*|depth|xdev|print0?) /g, "");
    if (narrowing === "") return starts.map(allIn);
  }
  return [unknown("{}")];
}
