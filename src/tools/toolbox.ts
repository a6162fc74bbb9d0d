import { CANCELLED, Failed, failureOf } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import type { Action, Rules } from "../policy/action.ts";
import { decide, refusal } from "../policy/decide.ts";
import { refusalToRead } from "../policy/paths.ts";
import type { Approval, Decision, ToolStep } from "../record/schema.ts";
import type { Shell } from "../shell/shell.ts";
import { show } from "./output.ts";
import type { Caller, Plan, Tool, ToolContext, ToolResult } from "./tool.ts";

/** How a call ended, as its step holds it. */
export type CallOutcome = ToolResult & Pick<ToolStep, "shown" | "withheld" | "decision" | "approval">;

/** A call that has been judged, and has done nothing yet. */
interface PreparedCall {
  decision?: Decision;
  run(): Promise<CallOutcome>;
}

/** The tools as the loop sees them: real ones, or a recording. Its calls never throw. */
export interface Toolbox {
  isParallel(name: string): boolean;
  prepare(name: string, args: unknown, caller: Caller): Promise<PreparedCall>;
}

export interface ApprovalRequest {
  member: string;
  tool: string;
  action: Action;
  decision: Decision;
  preview?: string;
  signal: AbortSignal;
}

export interface Consent {
  answer: Approval["answer"];
  /** What the user added to a no, for the model. */
  reason?: string;
}

export type Approver = (request: ApprovalRequest) => Promise<Consent>;

export interface ToolEnvironment {
  rules: Rules;
  shell: Shell;
  secrets: Secrets;
  /** Absent where nobody can answer. */
  approve?: Approver;
  progress(text: string): void;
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
    isParallel: (name) => byName.get(name)?.parallel ?? false,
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
  const { rules, shell, secrets, approve, progress } = environment;
  const { member, signal } = caller;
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
    const request = { member, tool: tool.spec.name, action, decision, signal };
    const shown = approve && await preview?.();
    const askedAt = Date.now();
    const consent = await approve?.({ ...request, preview: shown && secrets.mask(shown) }) ??
      { answer: "nobody" };
    judged.approval = {
      answer: consent.answer,
      waitMs: Date.now() - askedAt + (judged.approval?.waitMs ?? 0),
    };
    signal.throwIfAborted();
    return consent;
  }

  const context: ToolContext = {
    ...caller,
    root: rules.root,
    shell,
    progress,
    mayRead: (path) => !refusalToRead(path, rules),
    permit: async (action) => enforce(await decide(action, rules), { action }),
  };
  const plan = await tool.plan(args, context);
  const decision = await decide(plan.action, rules);

  async function run(): Promise<CallOutcome> {
    let result: ToolResult;
    try {
      signal.throwIfAborted();
      await enforce(decision, plan);
      result = masked(await plan.run(), secrets);
    } catch (error) {
      result = masked({ output: "", failure: signal.aborted ? CANCELLED : failureOf(error) }, secrets);
    }
    return { ...result, ...judged, ...show(result, caller.room) };
  }
  return { decision, run };
}

function masked(result: ToolResult, secrets: Secrets): ToolResult {
  const { output, diff, failure } = result;
  return {
    ...result,
    output: secrets.mask(output),
    diff: diff && secrets.mask(diff),
    failure: failure && { ...failure, message: secrets.mask(failure.message) },
  };
}
