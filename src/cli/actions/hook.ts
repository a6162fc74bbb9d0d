// The end-of-turn hook of Claude Code, Codex and Gemini CLI, which share its input and its reply.
import { claimsFeedback, mayHaveClaims, unsupportedClaims } from "../../analysis/claims.ts";
import { failureOf, UsageError } from "../../base/errors.ts";
import { maskTokens } from "../../base/secret-shapes.ts";
import { parseFields, string } from "../../importers/values.ts";
import type { ModelStep, Run } from "../../record/schema.ts";
import { threadIn } from "../../record/thread.ts";
import { Project } from "../../session/project.ts";
import { complain, stdout } from "../output.ts";

/** It never fails, since to those agents an exit status of 2 means that the turn must go on. */
export async function hook(): Promise<void> {
  try {
    const reason = await feedback();
    if (reason) stdout.line(JSON.stringify({ decision: "block", reason }));
  } catch (error) {
    complain(`The answer was not checked. ${failureOf(error).message}`);
  }
}

async function feedback(): Promise<string | undefined> {
  const event = Deno.stdin.isTerminal() ? {} : parseFields(await new Response(Deno.stdin.readable).text());
  const path = string(event.transcript_path);
  if (!path) throw new UsageError("Standard input must be a hook's event, with a transcript_path.");
  const said = string(event.last_assistant_message ?? event.prompt_response)?.trim();
  // An answer goes back once.
  if (event.stop_hook_active || !said || !mayHaveClaims({ answer: said })) return undefined;

  const { logAt, readRuns } = await import("../../importers/logs.ts");
  const project = new Project({ directory: string(event.cwd) }, () => {});
  const log = await logAt(path);
  const runs = log ? await readRuns(log, project.root) : [];
  const last = runs.pop();
  if (!last) throw new UsageError(`${path} is no session log with a turn in it.`);
  const run = answered(last, said);
  const claims = await unsupportedClaims(threadIn({ run, runs: [...runs, run] }));
  return claims.length > 0 ? maskTokens((await project.secrets()).mask(claimsFeedback(claims))) : undefined;
}

/** The log may lag behind the hook. Gemini CLI passes all the text of the turn, of which the answer is the end. */
function answered(run: Run, said: string): Run {
  if (run.answer && said.endsWith(run.answer.trim())) return run;
  // Without this request, the model would seem never to have got the last results.
  const request: ModelStep = {
    kind: "model",
    n: run.steps.length + 1,
    parent: 1,
    member: run.steps[0]!.member,
    name: "unknown",
    attempt: 1,
    startedAt: Date.now(),
    endedAt: Date.now(),
    failure: null,
    reply: { text: said, calls: [] },
  };
  return { ...run, answer: said, steps: [...run.steps, request] };
}
