import { unsupportedClaims } from "../../analysis/claims.ts";
import { UsageError } from "../../base/errors.ts";
import type { Run } from "../../record/schema.ts";
import type { Thread } from "../../record/thread.ts";
import { Session } from "../../session/session.ts";
import { shortId } from "../../views/format.ts";
import { renderEnding } from "../../views/terminal/activity.ts";
import { inert } from "../../views/terminal/text.ts";
import type { AgentFlags } from "../command.ts";
import { cancellation, isAttended, pipedInput } from "../input.ts";
import { EXIT, type ExitStatus, stderr, stdout } from "../output.ts";
import { Progress, streamingProgress } from "../progress.ts";

export async function run(
  flags: AgentFlags & { strict?: boolean; json?: boolean },
  ...words: string[]
): Promise<ExitStatus> {
  const prompt = await readTask(words);
  const streams = stdout.isTerminal && stderr.isTerminal && !flags.json;
  const progress = streams ? await streamingProgress() : new Progress();
  await using session = await Session.open(
    { ...flags, attended: isAttended(), defaultName: "default" },
    progress.listener,
  );
  using _ = cancellation(() => session.cancel());
  const thread = await session.prompt(prompt).finally(() => progress.stop());

  const { run } = thread;
  if (flags.json) stdout.line(await asJson(thread));
  else if (run.answer !== null && !streams) stdout.line(inert(run.answer).trimEnd());
  const claims = await unsupportedClaims(thread);
  stderr.line(renderEnding(run, claims, `ivralo trace ${shortId(run.id)}`, stderr.style));
  return flags.strict && claims.length > 0 ? EXIT.failed : exitStatus(run);
}

async function readTask(words: string[]): Promise<string> {
  const task = words.filter((word, i) => word !== "-" || i < words.length - 1).join(" ").trim();
  const piped = await pipedInput(words.at(-1) === "-" || !task && !Deno.stdin.isTerminal());
  const prompt = [task, piped.trimEnd()].filter((part) => part.trim()).join("\n\n");
  if (!prompt) throw new UsageError('There is no task. Give one: ivralo run "What does this project do?"');
  return prompt;
}

async function asJson(thread: Thread): Promise<string> {
  const [{ findings }, { jsonText, runJson }] = await Promise.all([
    import("../../analysis/findings.ts"),
    import("../../views/json.ts"),
  ]);
  return jsonText(runJson(thread.run, await findings(thread.run, () => thread)));
}

function exitStatus({ status, steps }: Run): ExitStatus {
  if (status !== "ok") return status === "cancelled" ? EXIT.cancelled : EXIT.failed;
  const wentUnasked = steps.some((step) => step.kind === "tool" && step.approval?.answer === "nobody");
  return wentUnasked ? EXIT.needsApproval : EXIT.done;
}
