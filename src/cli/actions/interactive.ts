import { UsageError } from "../../base/errors.ts";
import type { Run } from "../../record/schema.ts";
import { plural } from "../../views/format.ts";
import { headAndTail, inert, oneLine } from "../../views/terminal/text.ts";
import { approver } from "../approvals.ts";
import { isAttended } from "../confirm.ts";
import { report } from "../exit.ts";
import type { AgentFlags } from "../flags.ts";
import { stderr } from "../output.ts";
import { streamingProgress } from "../progress.ts";
import { Project } from "../project.ts";
import { Keyboard } from "../session/keyboard.ts";
import { newSessionName, Session } from "../session/session.ts";
import { obey, SLASH_COMMANDS } from "../session/slash.ts";
import { openCrew } from "../wiring/crew.ts";

const RECALLED_MESSAGES = 100;

export async function interactive(flags: AgentFlags, opening?: string): Promise<void> {
  if (!isAttended()) throw new UsageError('A session needs a terminal. For one task: ivralo run "TASK".');
  const project = new Project(flags);
  const progress = await streamingProgress();
  const approve = approver(
    (prompt, signal) => keyboard.line(prompt, { signal }),
    progress,
    () => session.name,
  );
  await using crew = await openCrew(project, flags, { approve, progress: progress.report });
  const { earlier } = crew;
  const name = flags.session ?? earlier.at(-1)?.session ?? newSessionName();
  const stored = await crew.history.runs({ withoutReplays: true, limit: RECALLED_MESSAGES });
  const history = stored.map(({ prompt }) => prompt);

  greet(project.root, crew.model, name, earlier);
  using keyboard = new Keyboard();
  progress.footer = () => keyboard.typedAhead();
  const session: Session = new Session(name, earlier, project, flags, crew, keyboard, progress);
  const prompt = stderr.style.cyan("> ");
  for (let given = opening; !session.isOver; given = undefined) {
    stderr.line(given ? `\n${prompt}${inert(given)}` : "");
    const message = (given ?? await keyboard.line(prompt, { history, completions: SLASH_COMMANDS }))?.trim();
    if (message === undefined) break;
    if (!message) continue;
    if (message !== history[0]) history.unshift(message);
    try {
      if (!await obey(message, session)) await session.run(message);
    } catch (error) {
      report(error);
    }
  }
  if (await session.hasRuns()) {
    stderr.line(stderr.style.dim(inert(`Session ${session.name} is kept: \`ivralo -c\` goes on with it.`)));
  }
}

function greet(root: string, model: string, name: string, earlier: Run[]): void {
  const { bold, cyan, dim, width } = stderr.style;
  stderr.line(`${bold("ivralo")}  ${inert(model)}  ${dim(inert(root))}`);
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
