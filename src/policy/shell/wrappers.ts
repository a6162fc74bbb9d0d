// Programs that run another command.
import { commandsOfFind } from "./find.ts";
import { type Arg, hasOption, optionValues, programName, scanOptions } from "./words.ts";

interface Wrapped {
  commands?: Arg[][];
  /** Shell source that it runs. */
  script?: string;
  /** Variables that it sets for them. */
  assigns?: string[];
  /** It adds nothing of its own, so the command is as safe as what it runs. */
  isTransparent?: boolean;
}

/** Each one's options, and how many operands stand before the command. */
const PREFIXES = new Map<string, [options: string, operands: number, isTransparent: boolean]>([
  ["timeout", ["vk:s: foreground preserve-status kill-after: signal:", 1, true]],
  ["nice", ["n: adjustment:", 0, true]],
  ["time", ["pv", 0, true]],
  ["stdbuf", ["i:o:e:", 0, true]],
  ["command", ["p", 0, true]],
  ["builtin", ["", 0, true]],
  ["env", ["iu:C:S: ignore-environment unset: chdir: split-string:", 0, true]],
  ["exec", ["cla:", 0, false]],
  ["nohup", ["", 0, false]],
  ["setsid", ["cfw", 0, false]],
  ["ionice", ["tc:n:", 0, false]],
  ["busybox", ["", 0, false]],
  ["watch", ["dtn: interval:", 0, false]],
  ["sudo", ["AbEHiknPSsC:g:p:u: preserve-env non-interactive login user: group:", 0, false]],
  ["doas", ["nu:", 0, false]],
]);
const XARGS =
  "0oprtxiI:J:L:n:P:s:d:E:a: null no-run-if-empty verbose max-args: max-procs: delimiter: replace";

/** What `words` would run in their turn, if anything. `input` is what the command before a pipe prints. */
export function unwrap(words: Arg[], input: Arg[]): Wrapped | undefined {
  const name = programName(words[0]);
  const args = words.slice(1);
  const texts = (list: Arg[]): string[] => list.map(({ text }) => text);
  if (name === "find") return { commands: commandsOfFind(words) };
  if (name === "eval") return { script: texts(args).join(" ") };
  if (name === "trap") return { script: args[0]?.text };
  if (name === "xargs") {
    const command = scanOptions(args, XARGS, true)?.operands ?? [];
    return { commands: [[...command.filter(({ text }) => text !== "{}"), ...input]] };
  }
  if (/^((ba|da|z|k|a)?sh|su)$/.test(name)) {
    const at = args.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/.test(text));
    const script = at < 0 ? undefined : args.slice(at + 1).find(({ text }) => text !== "--");
    // Another shell may read the same text otherwise.
    const isBash = words[0]?.text === "bash" && args.length === 2 && /^-l?c$/.test(args[0]!.text);
    return { script: script?.text, isTransparent: isBash && script?.kind === "plain" };
  }

  const [options, skipped, isTransparent] = PREFIXES.get(name) ?? [];
  const scanned = options === undefined ? undefined : scanOptions(args, options, true);
  if (!scanned) return undefined;
  if (name === "env" && hasOption(scanned, "-S", "--split-string")) {
    return {
      script: [...optionValues(scanned, "-S", "--split-string"), ...texts(scanned.operands)].join(" "),
    };
  }
  const rest = scanned.operands.slice(skipped);
  const start = rest.findIndex(({ text }) => !text.includes("="));
  if (start < 0) return undefined;
  const command = rest.slice(start);
  const isPlain = words[0]?.text === name &&
    words.slice(0, -command.length).every(({ kind }) => kind === "plain");
  return {
    commands: [command],
    assigns: texts(rest.slice(0, start)),
    isTransparent: isTransparent && isPlain && (name === "env" ? scanned.options.length : start) === 0,
  };
}
