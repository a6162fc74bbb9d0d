import { findings } from "../../analysis/findings.ts";
import { UsageError } from "../../record/failure.ts";
import type { Run } from "../../record/run.ts";
import { totalsOf } from "../../record/summary.ts";
import { shortId } from "../../views/format.ts";
import { jsonText, runJson } from "../../views/json.ts";
import { inert } from "../../views/terminal/text.ts";
import { failuresLine, headline } from "../../views/terminal/trace.ts";
import { cancellation } from "../cancellation.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import type { AgentFlags } from "../flags.ts";
import { stderr, stdout } from "../output.ts";
import { pipedInput } from "../piped-input.ts";
import { progress } from "../progress.ts";
import { Project } from "../project.ts";
import { conversationSoFar, openCrew } from "../wiring/crew.ts";

export async function run(flags: AgentFlags & { json?: boolean }, ...words: string[]): Promise<ExitStatus> {
  const project = new Project(flags);
  const prompt = await readTask(words);
  await using crew = await openCrew(project, flags, { progress: (text) => stderr.line(inert(text)) });
  const goesOn = flags.continue || flags.session !== undefined;
  const earlier = goesOn ? await conversationSoFar(crew.history, flags.session) : [];
  const session = flags.session ?? earlier.at(-1)?.session ?? "default";

  using cancel = cancellation();
  const thread = await crew.run({ session, prompt, earlier, observer: progress(), signal: cancel.signal });

  const { run } = thread;
  if (flags.json) stdout.line(jsonText(runJson(run, findings(thread))));
  else if (run.answer !== null) stdout.line(inert(run.answer).trimEnd());
  showEnding(run);
  return exitStatus(run);
}

async function readTask(words: string[]): Promise<string> {
  const task = words.filter((word, i) => word !== "-" || i < words.length - 1).join(" ").trim();
  const piped = await pipedInput(words.at(-1) === "-" || !task && !Deno.stdin.isTerminal());
  const prompt = [task, piped.trimEnd()].filter((part) => part.trim()).join("\n\n");
  if (!prompt) throw new UsageError('There is no task. Give one: ivralo run "What does this project do?"');
  return prompt;
}

export function showEnding(run: Run): void {
  const style = stderr.style;
  const totals = totalsOf(run);
  if (run.failure) stderr.line(`${style.red(`${run.failure.code}:`)} ${inert(run.failure.message)}`);
  if (run.status === "ok" && totals.failures.length > 0) stderr.line(failuresLine(totals, style));
  stderr.line(`${headline(run, totals, style)}  ${style.dim(`see: ivralo trace ${shortId(run.id)}`)}`);
}

export function exitStatus({ status, steps }: Run): ExitStatus {
  if (status !== "ok") return status === "cancelled" ? EXIT.cancelled : EXIT.failed;
  const wentUnasked = steps.some((step) => step.kind === "tool" && step.approval?.answer === "nobody");
  return wentUnasked ? EXIT.needsApproval : EXIT.done;
}
