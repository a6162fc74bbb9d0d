// A model that copies the mask into a command would put it where the real value was.
import { type Arg, programName } from "./shell/words.ts";

/** Also as `sed` has it, with a backslash before each bracket. */
const MASKS = /\[masked secret\\?\]/g;
const SEARCHER = /^([ef]?grep|rg|findstr|select-string|sls)$/;

const masksIn = (text: string): number => text.match(MASKS)?.length ?? 0;

/** Whether the mask stands anywhere in a command line but in what its `commands` search for. */
export function usesMask(line: string, commands: Arg[][]): boolean {
  const count = masksIn(line);
  if (count === 0) return false;
  const searches = commands.filter(isSearch).map((words) => words.map(({ text }) => text).join(" "));
  // A command is listed once for each folder that it may run in.
  return count > masksIn([...new Set(searches)].join("\n"));
}

function isSearch([program, ...args]: Arg[]): boolean {
  const name = programName(program);
  return SEARCHER.test(name) || name === "git" && args.some(({ text }) => text === "grep" || text === "log");
}
