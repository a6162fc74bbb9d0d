// `policy.allow` and `policy.refuse`. An allowance is read narrowly, and a refusal widely.
import { splitWords } from "../base/text.ts";
import { type Arg, plain, programName } from "./shell/words.ts";

/** One word of an entry. With `isStart`, it was the last and ended in `*`. */
interface Word {
  text: string;
  isStart: boolean;
}

/** A last word that is `*` alone adds nothing, since any words may follow an entry's. */
function wordsOf(entry: string): Word[] {
  return splitWords(entry.trim().replace(/\s\*$/, "")).map(({ text, isQuoted }, i, words) => {
    const isStart = i === words.length - 1 && !isQuoted && text.endsWith("*");
    return { text: isStart ? text.slice(0, -1) : text, isStart };
  });
}

function fits(text: string, word: Word): boolean {
  return word.isStart ? text.startsWith(word.text) : text === word.text;
}

/** Whether the command begins with exactly the entry's words. */
export function isAllowedBy(entry: string, command: Arg[]): boolean {
  const words = wordsOf(entry);
  return words.length > 0 &&
    words.every((word, i) => command[i] && command[i].kind !== "unknown" && fits(command[i].text, word));
}

/**
 * Whether the command has the entry's words, with the program in any folder and options anywhere:
 * `git push --force` is in `/usr/bin/git -C . push origin --force`. With `mayBe`, an unknown word is any.
 */
export function isRefusedBy(entry: string, [program, ...args]: Arg[], mayBe = false): boolean {
  const [name, ...words] = wordsOf(entry);
  const isAny = (arg: Arg | undefined): boolean => mayBe && arg?.kind === "unknown";
  const isProgram = name && fits(programName(program), { ...name, text: programName(plain(name.text)) });
  if (!isProgram && !isAny(program)) return false;

  const wanted = words.filter(({ text }) => !text.startsWith("-"));
  let found = 0;
  for (const [i, arg] of args.entries()) {
    if (found === wanted.length) break;
    if (fits(arg.text, wanted[found]!) || isAny(arg)) found++;
    // It may be an option, or an option's value.
    else if (!arg.text.startsWith("-") && !args[i - 1]?.text.startsWith("-")) return false;
  }
  return found === wanted.length &&
    words.filter(({ text }) => text.startsWith("-")).every((option) => hasOption(args, option));
}

/** `-rf` is also in `-fr` and `-r -f`. */
function hasOption(args: Arg[], word: Word): boolean {
  const option = word.text;
  if (args.some(({ text }) => fits(text, word) || text.startsWith(`${option}=`))) return true;
  const letters = args.filter(({ text }) => /^-[a-zA-Z]+$/.test(text)).map(({ text }) => text).join("");
  return !option.startsWith("--") && [...option].every((letter) => letters.includes(letter));
}
