// The project's `verify` command, which must pass before a run that edited files may answer.
import { allow } from "../policy/action.ts";
import type { Decision, Step, ToolStep } from "../record/schema.ts";
import { shell } from "../tools/shell.ts";
import type { Tool, ToolResult } from "../tools/tool.ts";
import { type CallOutcome, type Toolbox, toolbox, type ToolEnvironment } from "../tools/toolbox.ts";

export const VERIFY = "verify";

const TIMEOUT_S = 900;
const MAX_FAILURES = 3;

export const verifyTool: Tool = {
  spec: { ...shell.spec, name: VERIFY },
  parallel: false,
  action: shell.action,
  async plan(args, context) {
    const plan = await shell.plan({ ...args as object, timeout_s: TIMEOUT_S }, context);
    return { ...plan, run: async () => asVerification(await plan.run()) };
  },
};

function asVerification(result: ToolResult): ToolResult {
  const { failure, exitCode } = result;
  if (!failure || failure.code === "CANCELLED") return result;
  const what = failure.code === "TIMEOUT" ? `did not end in ${TIMEOUT_S}s` : `exited with status ${exitCode}`;
  return { ...result, failure: { code: "VERIFICATION_FAILED", message: `The verify command ${what}.` } };
}

/** A check that could not run has not passed. */
function notRun(outcome: CallOutcome): CallOutcome {
  const { failure } = outcome;
  if (!failure || failure.code === "CANCELLED" || failure.code === "VERIFICATION_FAILED") return outcome;
  const message = `The verify command could not run, so the changes are unchecked: ${failure.message}`;
  return { ...outcome, failure: { code: "VERIFICATION_FAILED", message } };
}

/**
 * `tools` with `verify` beside them. The user chose the command, so it needs no approval. But it runs
 * code that the model wrote, so the sandbox and its rules hold as for any other.
 */
export function withVerify(tools: Toolbox, environment: ToolEnvironment): Toolbox {
  const own = toolbox([verifyTool], { ...environment, rules: { ...environment.rules, yes: true } });
  const reworded = (decision?: Decision): Decision | undefined =>
    decision?.verdict === "allow" ? allow(VERIFY, "it is the verify command of ivralo.json") : decision;
  return {
    describe: (name) => name === VERIFY ? verifyTool : tools.describe(name),
    async prepare(name, args, caller) {
      if (name !== VERIFY) return tools.prepare(name, args, caller);
      const prepared = await own.prepare(name, args, caller);
      const decision = reworded(prepared.decision);
      return { decision, run: async (step) => ({ ...notRun(await prepared.run(step)), decision }) };
    },
  };
}

/** Whether any member made an edit, or ran a command that is not known only to read. */
export function mayHaveEdited(steps: Step[]): boolean {
  return steps.some((step) =>
    step.kind === "tool" &&
    (step.diff !== undefined || step.exitCode !== undefined && step.decision?.rule !== "read-only-command")
  );
}

/** What to tell the model of a check. Undefined where it passed or could not run, or after the last chance. */
export function verificationNote(check: ToolStep, steps: Step[]): string | undefined {
  if (check.failure?.code !== "VERIFICATION_FAILED" || check.exitCode === undefined) return undefined;
  const failures = steps.filter(({ failure }) => failure?.code === "VERIFICATION_FAILED").length;
  if (failures >= MAX_FAILURES) return undefined;
  return `\`${check.action.subject}\` must pass before you answer. Mend the cause, then answer again.\n${check.shown}`;
}
