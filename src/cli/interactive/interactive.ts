import { unsupportedClaims } from "../../analysis/claims.ts";
import { UsageError } from "../../base/errors.ts";
import { Session } from "../../session/session.ts";
import { plural } from "../../views/format.ts";
import { renderEnding } from "../../views/terminal/activity.ts";
import { headAndTail, inert, oneLine } from "../../views/terminal/text.ts";
import type { AgentFlags, Context } from "../command.ts";
import { cancellation, isAttended } from "../input.ts";
import { report, stderr } from "../output.ts";
import { streamingProgress } from "../progress.ts";
import { Keyboard } from "./keyboard.ts";
import { hasRuns, newSessionName, type Repl, runSlashCommand, SLASH_COMMANDS } from "./slash.ts";

const RECALLED_MESSAGES = 100;

export async function interactive(
  runCommand: Context["runCommand"],
  flags: AgentFlags,
  opening?: string,
): Promise<void> {
  if (!isAttended()) throw new UsageError('A session needs a terminal. For one task: ivralo run "TASK".');
  const progress = await streamingProgress();
  await using session = await Session.open(
    { ...flags, attended: true, defaultName: newSessionName() },
    progress.listener,
  );
  const stored = await session.history.runs({ withoutReplays: true, limit: RECALLED_MESSAGES });
  const history = stored.map(({ prompt }) => prompt);
  greet(session);

  using keyboard = new Keyboard();
  progress.footer = () => keyboard.typedAhead();
  progress.askLine = (prompt, signal) => keyboard.line(prompt, { signal });
  const repl: Repl = { session, keyboard, runCommand, isOver: false };
  const prompt = stderr.style.cyan("> ");
  for (let given = opening; !repl.isOver; given = undefined) {
    stderr.line(given ? `\n${prompt}${inert(given)}` : "");
    const message = (given ?? await keyboard.line(prompt, { history, completions: SLASH_COMMANDS }))?.trim();
    if (message === undefined) break;
    if (!message) continue;
    if (message !== history[0]) history.unshift(message);
    try {
      if (!await runSlashCommand(message, repl)) {
        await runMessage(message, repl).finally(() => progress.stop());
      }
    } catch (error) {
      report(error);
    }
  }
  if (await hasRuns(session)) {
    stderr.line(stderr.style.dim(inert(`Session ${session.name} is kept: \`ivralo -c\` goes on with it.`)));
  }
}

async function runMessage(message: string, repl: Repl): Promise<void> {
  const { session, keyboard } = repl;
  using cancel = cancellation(() => session.cancel());
  keyboard.onCancel = cancel.request;
  const thread = await session.prompt(message).finally(() => keyboard.onCancel = undefined);
  stderr.line(renderEnding(thread.run, await unsupportedClaims(thread), "/trace", stderr.style));
  repl.isOver = cancel.isTerminating;
}

function greet({ project: { root }, model, mode, name, earlier }: Session): void {
  const { bold, cyan, dim, width } = stderr.style;
  stderr.line(`${bold("ivralo")}  ${inert(model)}  ${mode === "ask" ? "" : `${mode}  `}${dim(inert(root))}`);
  const last = earlier.at(-1);
  stderr.line(
    dim(
      inert(
        `Session ${name}${last ? `, after ${plural(earlier.length, "run")}` : ""}. /help lists the commands.`,
      ),
    ),
  );
  if (!last) return;
  stderr.line(`\n${cyan(">")} ${oneLine(last.prompt, width - 3)}`);
  for (const line of headAndTail(last.answer ?? `(${last.status})`, "/trace --full")) stderr.line(dim(line));
}
