// `policy.allow` and `policy.refuse`. An allowance is read narrowly, and a refusal widely.
import { type Arg, plain, programName } from "./shell/words.ts";

function wordsOf(entry: string): string[] {
  return [...entry.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
}

/** Whether the command begins with exactly the entry's words. */
export function isAllowedBy(entry: string, command: Arg[]): boolean {
  const words = wordsOf(entry);
  return words.length > 0 &&
    words.every((word, i) => command[i]?.text === word && command[i].kind !== "unknown");
}

/**
 * Whether the command has the entry's words, with the program in any folder and options anywhere:
 * `git push --force` is in `/usr/bin/git -C . push origin --force`. With `mayBe`, an unknown word is any.
 */
export function isRefusedBy(entry: string, [program, ...args]: Arg[], mayBe = false): boolean {
  const [name = "", ...words] = wordsOf(entry);
  const isAny = (arg: Arg | undefined): boolean => mayBe && arg?.kind === "unknown";
  if (programName(program) !== programName(plain(name)) && !isAny(program)) return false;

  const wanted = words.filter((word) => !word.startsWith("-"));
  let found = 0;
  for (const [i, arg] of args.entries()) {
    if (found === wanted.length) break;
    if (arg.text === wanted[found] || isAny(arg)) found++;
    // It may be an option, or an option's value.
    else if (!arg.text.startsWith("-") && !args[i - 1]?.text.startsWith("-")) return false;
  }
  return found === wanted.length &&
    words.filter((word) => word.startsWith("-")).every((option) => hasOption(args, option));
}

/** `-rf` is also in `-fr` and `-r -f`. */
function hasOption(args: Arg[], option: string): boolean {
  if (args.some(({ text }) => text === option || text.startsWith(`${option}=`))) return true;
  const letters = args.filter(({ text }) => /^-[a-zA-Z]+$/.test(text)).map(({ text }) => text).join("");
  return !option.startsWith("--") && [...option].every((letter) => letters.includes(letter));
}
