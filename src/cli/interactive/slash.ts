import { randomHex } from "../../base/bytes.ts";
import { UsageError } from "../../base/errors.ts";
import { splitWords } from "../../base/text.ts";
import { now } from "../../base/time.ts";
import type { Session } from "../../session/session.ts";
import { MODES } from "../../settings/kept-approvals.ts";
import { duration, today } from "../../views/format.ts";
import { inert, oneLine, pad } from "../../views/terminal/text.ts";
import type { Context } from "../command.ts";
import { stderr } from "../output.ts";
import type { Keyboard } from "./keyboard.ts";

/** An interactive session, as its slash commands see it. */
export interface Repl extends Pick<Context, "runCommand"> {
  session: Session;
  keyboard: Keyboard;
  isOver: boolean;
}

export function newSessionName(): string {
  return `${today()}-${randomHex(6)}`;
}

export async function hasRuns({ history, name }: Session): Promise<boolean> {
  return (await history.runs({ session: name, limit: 1 })).length > 0;
}

const words = (line: string): string[] => splitWords(line).map(({ text }) => text);

interface SlashCommand {
  usage: string;
  brief: string;
  act(repl: Repl, rest: string): unknown;
}

/** Runs the command of the same name, in this workspace and on this session unless the user names another. */
function sameAs(name: string, split = words): SlashCommand["act"] {
  return async ({ session, keyboard, runCommand }, rest) => {
    const args = split(rest);
    const has = (...spellings: string[]): boolean =>
      args.some((word) => spellings.includes(word.replace(/=.*/s, "")));
    const isStarted = await hasRuns(session);
    if (!isStarted && args.length === 0 && name !== "doctor") {
      throw new UsageError("Nothing has run in this session yet.");
    }
    const shared = [
      ...name !== "doctor" && isStarted && !has("-s", "--session", "--all") ? ["-s", session.name] : [],
      ...name === "doctor" && !has("-m", "--model") ? ["-m", session.model] : [],
      ...["doctor", "replay"].includes(name) && session.options.trust ? ["--trust"] : [],
    ];
    using _lent = keyboard.lend();
    await runCommand([name, "-C", session.project.root, ...shared, ...args]);
  };
}

/** A claim needs no quotes. */
function claim(text: string): string[] {
  return /^["']|(^|\s)--?[a-z]/i.test(text) || !text ? words(text) : ["--", text];
}

const SLASH: Record<string, SlashCommand> = {
  trace: { usage: "[--html]", brief: "Every step of the last run", act: sameAs("trace") },
  why: { usage: "[CLAIM]", brief: "Where the last answer's claims come from", act: sameAs("why", claim) },
  changes: { usage: "[RUN]", brief: "What the last run changed, as a diff", act: sameAs("changes") },
  undo: { usage: "[RUN]", brief: "Take the last run's changes back", act: sameAs("undo") },
  runs: { usage: "", brief: "This session's runs", act: sameAs("runs") },
  replay: {
    usage: "[--offline]",
    brief: "The last run again, with its tools' recorded answers",
    act: sameAs("replay"),
  },
  export: { usage: "[--format md]", brief: "This conversation as one file", act: sameAs("export") },
  doctor: { usage: "", brief: "Check the machine, and this session's model", act: sameAs("doctor") },
  model: {
    usage: "[PROVIDER/NAME]",
    brief: "Show the model, or change it",
    async act({ session }, name) {
      if (name) await session.changeModel(name);
      stderr.line(inert(`The model is ${session.model}.`));
    },
  },
  mode: {
    usage: "[MODE]",
    brief: `Show this workspace's mode, or change it: ${MODES.join(", ")}`,
    async act({ session }, name) {
      const mode = MODES.find((each) => each === name.toLowerCase());
      if (name && !mode) throw new UsageError(`The modes are ${MODES.join(", ")}.`);
      if (mode) await session.changeMode(mode);
      stderr.line(`The mode is ${session.mode}.`);
    },
  },
  jobs: {
    usage: "",
    brief: "The commands that are running in the background",
    act({ session }) {
      const rows = session.jobs.running.map(({ id, command, startedAt }) =>
        oneLine(`%${id}  ${duration(now() - startedAt)}  ${command}`, stderr.style.width)
      );
      stderr.line(rows.join("\n") || "No job is running.");
    },
  },
  new: {
    usage: "",
    brief: "Start a new session, with a clean context",
    act({ session }) {
      session.restart(newSessionName());
      stderr.line(inert(`New session ${session.name}.`));
    },
  },
  help: { usage: "", brief: "This list", act: () => stderr.line(help()) },
  exit: { usage: "", brief: "Leave; so does Ctrl-D", act: (repl) => repl.isOver = true },
};

/** What other agents call them. */
const ALIASES = new Map([["quit", "exit"], ["clear", "new"]]);

export const SLASH_COMMANDS = Object.keys(SLASH).map((name) => `/${name}`);

function help(): string {
  return [
    ...Object.entries(SLASH).map(([name, { usage, brief }]) => `  ${pad(`/${name} ${usage}`, 24)}${brief}`),
    "",
    "  Ctrl-C or Esc cancels a run. Up recalls a message.",
    "  Alt-Enter or Ctrl-J makes a new line.",
  ].join("\n");
}

/** Does what a slash command says. False for any other message, such as one that begins with a path. */
export async function runSlashCommand(message: string, repl: Repl): Promise<boolean> {
  const line = /^(exit|quit)$/i.test(message) ? "/exit" : message;
  const [, name, rest = ""] = line.match(/^\/([a-z]+)(?:\s+(.*))?$/is) ?? [];
  if (!name) return false;
  const wanted = ALIASES.get(name.toLowerCase()) ?? name.toLowerCase();
  if (!Object.hasOwn(SLASH, wanted)) {
    throw new UsageError(`There is no /${name}. /help lists the commands.`);
  }
  await SLASH[wanted]?.act(repl, rest);
  return true;
}
