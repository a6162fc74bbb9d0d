import { type Arg, plain, programName } from "./words.ts";

const TAKES_VALUE = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source))$/;

/** Whether a command may have `git clean` delete ignored files, which checkpoints do not all hold. */
export function cleansIgnored([program, ...args]: Arg[]): boolean {
  const name = programName(program);
  if (name === "git-clean") return reachesIgnored(args);
  if (name !== "git" && program?.kind !== "unknown") return false;
  const at = args.findIndex(({ text }, i) =>
    !text.startsWith("-") && !TAKES_VALUE.test(args[i - 1]?.text ?? "")
  );
  const subcommand = args[at];
  const rest = args.slice(at + 1);
  if (subcommand?.text === "clean") return reachesIgnored(rest);
  if (name !== "git") return false;
  if (subcommand?.kind === "unknown") return reachesIgnored(rest.filter(({ kind }) => kind === "plain"));

  // `submodule foreach` and an alias hold a command line of their own.
  if (subcommand?.text !== "submodule" && !args.some(({ text }) => /^alias\./i.test(text))) return false;
  const words = args.flatMap(({ text }) => text.split(/[\s=!;&|"']+/));
  return words.includes("clean") && reachesIgnored(words.slice(words.indexOf("clean") + 1).map(plain));
}

function reachesIgnored(args: Arg[]): boolean {
  let [reaches, isDryRun] = [false, false];
  for (let i = 0; i < args.length && args[i]!.text !== "--"; i++) {
    const { text, kind } = args[i]!;
    if (kind === "unknown") return true;
    const [, letters = "", excludes, attached] = /^-([^-e]*)(e|-e[a-z]*=?)?(.*)/s.exec(text) ?? [];
    // The pattern `!*` takes back all that is ignored.
    const pattern = excludes && (attached || args[++i]?.text);
    reaches ||= /x/i.test(letters) || pattern?.startsWith("!") === true;
    if (letters.includes("n") || text.startsWith("--d")) isDryRun = true;
    if (text.startsWith("--no-d")) isDryRun = false;
  }
  return reaches && !isDryRun;
}
