import type { Decision } from "../record/schema.ts";
import type { CommandAction, Rules } from "./action.ts";
import { allow, ask, MASKED_VALUE, READ_ONLY_COMMAND, refuse } from "./action.ts";
import { isAllowedBy, isRefusedBy } from "./lists.ts";
import { unlessBroad } from "./paths.ts";
import { prefixOf } from "./prefix.ts";
import { type Concern, concernsOf, concernsOfReads } from "./shell/concerns.ts";
import { Disk } from "./shell/disk.ts";
import { cleansIgnored } from "./shell/git-clean.ts";
import { refusalOfHarm } from "./shell/harm.ts";
import { MAX_NESTING, MAX_WORDS, readScript } from "./shell/script.ts";
import { type Arg, plain, programName } from "./shell/words.ts";
import { refusalOfWindowsWipe, WINDOWS_PROGRAM, windowsCommands } from "./windows.ts";

const MAX_COMMAND_LENGTH = 250_000;

/** What a command line holds, in whichever shell's spelling. */
interface Review {
  /** Every program with its arguments. */
  commands: Arg[][];
  refusal: Decision | undefined;
  /** Why it is not known only to read. `command` is set where allowing that command would settle it. */
  concerns: (Concern & { command?: Arg[] })[];
}

export function decideCommand(action: CommandAction, rules: Rules): Decision {
  const review = withinLimits(action, rules);
  if (!review) {
    return refuse(
      "too-complex",
      `a command may have ${MAX_COMMAND_LENGTH} characters, ${MAX_WORDS} words and ${MAX_NESTING} levels of ` +
        "nesting; write a longer one to a script",
    );
  }
  const { commands, refusal, concerns } = review;
  const refusedAs = (mayBe: boolean): string | undefined =>
    rules.refuse.find((entry) => commands.some((command) => isRefusedBy(entry, command, mayBe)));
  const secret = concerns.find(({ isSecret }) => isSecret);
  const [concern] = concerns;

  if (refusal) return refusal;
  const listed = refusedAs(false);
  if (listed) return refuse("policy-refuse", `policy.refuse lists "${listed}"`);
  if (secret) return refuse("secret-file", secret.reason);
  if (concern && rules.readOnly) return refuse("read-only", `this run is --read-only, and ${concern.reason}`);
  if (concern && usesMask(action.command, commands)) return MASKED_VALUE;
  if (action.network && !rules.allowShellNet) {
    const unconfined = action.confinement === "missing" ? ", and no sandbox works here" : "";
    return ask("shell-network", `this command would use the network${unconfined}`);
  }
  if (!concern) return unlessBroad(allow(READ_ONLY_COMMAND, "it only reads the workspace"), rules);
  if (action.confinement === "missing") {
    return ask("no-sandbox", `no sandbox works here, so it would run unconfined, and ${concern.reason}`);
  }
  const suspected = refusedAs(true);
  if (suspected) return ask("unclear-command", `it may turn out to be "${suspected}", which is refused`);
  if (commands.some(cleansIgnored)) {
    return ask("clean-ignored", "git clean would delete ignored files, and undo cannot bring them all back");
  }
  const unsettled = concerns.filter(({ command }) =>
    !rules.allow.some((entry) => isAllowedBy(entry, command ?? []))
  );
  if (!unsettled[0]) return allow("policy-allow", "policy.allow lists it");
  if (rules.yes) return allow("yes", "--yes allows commands");
  const prefixes = unsettled.map(({ command }) => prefixOf(command ?? []));
  const decision = ask("command", unsettled[0].reason);
  return prefixes.every((prefix) => prefix !== undefined)
    ? { ...decision, prefixes: [...new Set(prefixes)] }
    : decision;
}

function withinLimits(action: CommandAction, rules: Rules): Review | undefined {
  if (action.command.length > MAX_COMMAND_LENGTH) return undefined;
  try {
    return rules.platform === "windows" ? reviewPowerShell(action, rules) : reviewBash(action, rules);
  } catch (error) {
    // Our own limits, or the stack's.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function reviewBash(action: CommandAction, rules: Rules): Review {
  const disk = new Disk(action, rules);
  const script = readScript(action.command, disk);
  const commands = script.invocations.map(({ words }) => words);
  const isWindowsSpelling = commands.some(([program]) => WINDOWS_PROGRAM.test(programName(program)));
  const refusal = refusalOfHarm(script, disk) ??
    (isWindowsSpelling ? refusalOfWindowsWipe(windowsCommands(action.command), rules) : undefined);

  // An unpacked archive brings its own .git/config, and only a sandbox holds what that starts.
  const trustsGit = action.confinement !== "missing";
  const concerns: Review["concerns"] = [
    ...script.invocations.filter(({ isWrapper }) => !isWrapper)
      .flatMap((each) =>
        concernsOf(each, disk, trustsGit).map((concern) => ({ ...concern, command: each.words }))
      ),
    ...script.redirects.flatMap(({ target, folder, writes }) =>
      writes || target.kind === "unknown"
        ? [{ reason: `it ${writes ? "writes to" : "reads"} ${target.text.slice(0, 200)}` }]
        : concernsOfReads({ files: disk.withMatches(folder, [target]) }, folder, disk)
    ),
  ];
  const doubt = script.doubt ?? (disk.isSpent ? "it reads more files than can be checked" : undefined);
  return { commands, refusal, concerns: doubt ? [...concerns, { reason: doubt }] : concerns };
}

function reviewPowerShell({ command }: CommandAction, rules: Rules): Review {
  const split = windowsCommands(command);
  const commands = split.map((words) => words.map(plain));
  // Bare words mean the same in every shell, so an allowance can match them.
  const isBare = /^[\w ./\\:=-]+$/.test(command);
  return {
    commands,
    refusal: refusalOfWindowsWipe(split, rules),
    concerns: [{
      reason: "no PowerShell command is known only to read",
      command: isBare ? commands[0] : undefined,
    }],
  };
}

// A model that copies the mask into a command would put it where the real value was.
/** Also as `sed` has it, with a backslash before each bracket. */
const MASKS = /\[masked secret\\?\]/g;
const SEARCHER = /^([ef]?grep|rg|findstr|select-string|sls)$/;

const masksIn = (text: string): number => text.match(MASKS)?.length ?? 0;

/** Whether the mask stands anywhere in a command line but in what its `commands` search for. */
function usesMask(line: string, commands: Arg[][]): boolean {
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
