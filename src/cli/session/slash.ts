import { UsageError } from "../../base/errors.ts";
import { inert, pad } from "../../views/terminal/text.ts";
import { runCommand } from "../app.ts";
import { stderr } from "../output.ts";
import { mainModel } from "../wiring/models.ts";
import type { Session } from "./session.ts";

interface SlashCommand {
  usage: string;
  brief: string;
  act(session: Session, rest: string): unknown;
}

/** Words as a shell would split them, as far as quotes go. */
function words(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) =>
    double ?? single ?? word
  );
}

/** Runs the command of the same name, in this workspace and on this session unless the user names another. */
function sameAs(name: string, split = words): SlashCommand["act"] {
  return async (session, rest) => {
    const args = split(rest);
    const has = (...spellings: string[]): boolean =>
      args.some((word) => spellings.includes(word.replace(/=.*/s, "")));
    const hasRuns = await session.hasRuns();
    if (!hasRuns && args.length === 0 && name !== "doctor") {
      throw new UsageError("Nothing has run in this session yet.");
    }
    const shared = [
      ...name !== "doctor" && hasRuns && !has("-s", "--session", "--all") ? ["-s", session.name] : [],
      ...name === "doctor" && !has("-m", "--model") ? ["-m", session.crew.model] : [],
      ...["doctor", "replay"].includes(name) && session.flags.trust ? ["--trust"] : [],
    ];
    using _lent = session.keyboard.lend();
    await runCommand([name, "-C", session.project.root, ...shared, ...args], { ownsProcess: false });
  };
}

/** A claim needs no quotes. */
function claim(text: string): string[] {
  return /^["']|(^|\s)--?[a-z]/i.test(text) || !text ? words(text) : ["--", text];
}

const COMMANDS: Record<string, SlashCommand> = {
  trace: { usage: "[--html]", brief: "Every step of the last run", act: sameAs("trace") },
  why: { usage: "[CLAIM]", brief: "Where the last answer's claims come from", act: sameAs("why", claim) },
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
    async act({ crew, project }, name) {
      if (name) crew.model = await mainModel(await project.settings(), name);
      stderr.line(inert(`The model is ${crew.model}.`));
    },
  },
  new: {
    usage: "",
    brief: "Start a new session, with a clean context",
    act: (session) => session.startAfresh(),
  },
  help: { usage: "", brief: "This list", act: () => stderr.line(help()) },
  exit: { usage: "", brief: "Leave; so does Ctrl-D", act: (session) => session.leave() },
};

/** What other agents call them. */
const OTHER_NAMES = new Map([["quit", "exit"], ["clear", "new"]]);

export const SLASH_COMMANDS = Object.keys(COMMANDS).map((name) => `/${name}`);

function help(): string {
  return [
    ...Object.entries(COMMANDS).map(([name, { usage, brief }]) =>
      `  ${pad(`/${name} ${usage}`, 24)}${brief}`
    ),
    "",
    "  Ctrl-C or Esc cancels a run. Up recalls a message.",
    "  Alt-Enter or Ctrl-J makes a new line.",
  ].join("\n");
}

/** Does what a slash command says. False for any other message, such as one that begins with a path. */
export async function obey(message: string, session: Session): Promise<boolean> {
  const line = /^(exit|quit)$/i.test(message) ? "/exit" : message;
  const [, name, rest = ""] = line.match(/^\/([a-z]+)(?:\s+(.*))?$/is) ?? [];
  if (!name) return false;
  const wanted = OTHER_NAMES.get(name.toLowerCase()) ?? name.toLowerCase();
  if (!Object.hasOwn(COMMANDS, wanted)) {
    throw new UsageError(`There is no /${name}. /help lists the commands.`);
  }
  await COMMANDS[wanted]?.act(session, rest);
  return true;
}
