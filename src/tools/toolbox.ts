import { CANCELLED, Failed, failureOf } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { now } from "../base/time.ts";
import type { Action, Rules } from "../policy/action.ts";
import { decide, refusal } from "../policy/decide.ts";
import { holds, outsideRefusals, refusalToRead } from "../policy/paths.ts";
import type { Approval, Decision, ToolStep } from "../record/schema.ts";
import type { Jobs } from "../shell/jobs.ts";
import type { Shell } from "../shell/shell.ts";
import { show } from "./output.ts";
import { planAnywhere } from "./outside-paths.ts";
import type { SecretSources } from "./secrets/sources.ts";
import type { Caller, Plan, Tool, ToolContext, ToolResult } from "./tool.ts";

/** How a call ended, as its step holds it. */
export type CallOutcome = ToolResult & Pick<ToolStep, "shown" | "withheld" | "decision" | "approval">;

/** A call that has been judged, and has done nothing yet. */
interface PreparedCall {
  decision?: Decision;
  /** `step` is the call as it has been recorded. */
  run(step: ToolStep): Promise<CallOutcome>;
}

/** The tools as the loop sees them: real ones, or a recording. Its calls never throw. */
export interface Toolbox {
  describe(name: string): Pick<Tool, "parallel" | "action"> | undefined;
  prepare(name: string, args: unknown, caller: Caller): Promise<PreparedCall>;
}

export interface ApprovalRequest {
  step: ToolStep;
  action: Action;
  decision: Decision;
  preview?: string;
  signal: AbortSignal;
}

export interface Consent {
  answer: Approval["answer"];
  /** What the workspace's later sessions get too: the decision's prefixes, or the mode `auto`. */
  keep?: "prefixes" | "auto";
  /** What the user added to a no, for the model. */
  reason?: string;
}

export type Approver = (request: ApprovalRequest) => Promise<Consent>;

export interface ToolEnvironment {
  rules: Rules;
  shell: Shell;
  jobs: Jobs;
  secrets: Secrets;
  /** Told what a call is about to show, so that `secrets` knows the secrets in it. */
  secretSources?: SecretSources;
  /** Absent where nobody can answer. */
  approve?: Approver;
  /** Hears what a slow call is doing, and the last lines of a command as they come. */
  report(event: { type: "progress" | "output"; step: ToolStep; text: string }): void;
}

export function failedCall(error: unknown, room: number, secrets?: Secrets): PreparedCall {
  const failed = { output: "", failure: failureOf(error) };
  const result = secrets ? masked(failed, secrets) : failed;
  return { run: () => Promise.resolve({ ...result, ...show(result, room) }) };
}

/** Real tools under the policy, with known secrets masked in all that they return. */
export function toolbox(tools: Tool[], environment: ToolEnvironment): Toolbox {
  const byName = new Map(tools.map((tool) => [tool.spec.name, tool]));
  return {
    describe: (name) => byName.get(name),
    async prepare(name, args, caller) {
      try {
        const tool = byName.get(name);
        if (!tool) throw new Failed("INVALID_ARGUMENT", `There is no tool named ${name}.`);
        return await prepare(tool, args, caller, environment);
      } catch (error) {
        return failedCall(error, caller.room, environment.secrets);
      }
    },
  };
}

async function prepare(
  tool: Tool,
  args: unknown,
  caller: Caller,
  environment: ToolEnvironment,
): Promise<PreparedCall> {
  const { rules, shell, jobs, secrets, secretSources, approve, report } = environment;
  const { signal } = caller;
  /** Known by the time that the call runs. */
  let step: ToolStep;
  const judged: Pick<ToolStep, "decision" | "approval"> = {};

  async function enforce(decision: Decision, plan: Omit<Plan, "run">): Promise<void> {
    judged.decision = decision;
    if (decision.verdict === "allow") return;
    const consent = decision.verdict === "ask" ? await ask(decision, plan) : undefined;
    if (consent?.answer === "once" || consent?.answer === "session") return;
    const { code, message } = refusal(decision, consent?.answer);
    throw new Failed(code, consent?.reason ? `${message} The user adds: ${consent.reason}` : message);
  }

  async function ask(decision: Decision, { action, preview }: Omit<Plan, "run">): Promise<Consent> {
    const request = { step, action, decision, signal };
    const shown = approve && await preview?.();
    const askedAt = now();
    const consent = await approve?.({ ...request, preview: shown && secrets.mask(shown) }) ??
      { answer: "nobody" };
    judged.approval = { answer: consent.answer, waitMs: now() - askedAt + (judged.approval?.waitMs ?? 0) };
    signal.throwIfAborted();
    return consent;
  }

  const context: ToolContext = {
    ...caller,
    root: rules.root,
    shell,
    jobs,
    progress: (text) => report({ type: "progress", step, text: secrets.mask(text) }),
    showOutput: (tail) => report({ type: "output", step, text: secrets.mask(tail) }),
    mayRead: (path) => !refusalToRead(path, rules) || mayReadOutside(path),
    permit: async (action) => enforce(await decide(action, rules), { action }),
  };
  const plan = await planAnywhere(tool, args, context);
  const mayReadOutside = readableWith(plan.action, rules);
  const decision = await decide(plan.action, rules);

  async function run(recorded: ToolStep): Promise<CallOutcome> {
    step = recorded;
    let result: ToolResult;
    try {
      signal.throwIfAborted();
      await enforce(decision, plan);
      const { action } = plan;
      if (action.kind === "command") await secretSources?.beforeCommand(action.command, signal);
      else if ("path" in action) secretSources?.lookInto([action.path]);
      const plain = await plan.run();
      secretSources?.lookIntoMatches(plain.output);
      result = masked(plain, secrets);
    } catch (error) {
      result = masked({ output: "", failure: signal.aborted ? CANCELLED : failureOf(error) }, secrets);
    }
    return { ...result, ...judged, ...show(result, caller.room) };
  }
  return { decision, run };
}

/** What is readable outside the workspace once `action` is allowed: what lies in the folder that it names. */
function readableWith(action: Action, rules: Rules): (path: string) => boolean {
  if (action.kind !== "read" || !action.outside) return () => false;
  const refusalOf = outsideRefusals(rules);
  return (path) => holds(action.path, path, rules) && !refusalOf(path);
}

function masked(result: ToolResult, secrets: Secrets): ToolResult {
  const { output, remarks, diff, failure } = result;
  return {
    ...result,
    output: secrets.mask(output),
    remarks: remarks?.map((remark) => secrets.mask(remark)),
    diff: diff && secrets.mask(diff),
    failure: failure && { ...failure, message: secrets.mask(failure.message) },
  };
}
