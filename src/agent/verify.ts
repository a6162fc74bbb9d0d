// The project's `verify` command, which must pass before a run that edited files may answer.
import { allow, READ_ONLY_COMMAND } from "../policy/action.ts";
import type { Decision, Step, ToolStep } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import { show } from "../tools/output.ts";
import { shell } from "../tools/shell.ts";
import type { Tool } from "../tools/tool.ts";
import { type CallOutcome, type Toolbox, toolbox, type ToolEnvironment } from "../tools/toolbox.ts";

export const VERIFY = "verify";

const TIMEOUT_S = 900;
const MAX_FAILURES = 3;

export const verifyTool: Tool = {
  ...shell,
  spec: { ...shell.spec, name: VERIFY },
  plan: (args, context) => shell.plan({ ...args as object, timeout_s: TIMEOUT_S }, context),
};

/** A check that could not run has not passed either. */
function asVerification(outcome: CallOutcome, room: number): CallOutcome {
  const { failure, exitCode } = outcome;
  if (!failure || failure.code === "CANCELLED") return outcome;
  const ending = failure.code === "TIMEOUT"
    ? `did not end in ${TIMEOUT_S}s.`
    : `exited with status ${exitCode}.`;
  const what = exitCode === undefined
    ? `could not run, so the changes are unchecked: ${failure.message}`
    : ending;
  const result = {
    ...outcome,
    failure: { code: "VERIFICATION_FAILED", message: `The verify command ${what}` },
  } as const;
  return { ...result, ...show({ ...result, remarks: [] }, room) };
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
      return {
        decision,
        run: async (step) => ({ ...asVerification(await prepared.run(step), caller.room), decision }),
      };
    },
  };
}

/** Whether, since the conversation's last check passed, a member made an edit or ran a command that may have. */
export function isUnchecked({ run, earlier }: Thread): boolean {
  const calls = [...earlier, run].flatMap(({ steps }) => steps.filter((step) => step.kind === "tool"));
  const passed = calls.findLastIndex(({ callId, exitCode }) => callId === null && exitCode === 0);
  // A job that has only started has no status.
  return calls.slice(passed + 1).some(({ diff, exitCode, confined, decision }) =>
    diff !== undefined || (exitCode ?? confined) !== undefined && decision?.rule !== READ_ONLY_COMMAND
  );
}

/** What to tell the model of a check. Undefined where it passed or could not run, or after the last chance. */
export function verificationNote(check: ToolStep, steps: Step[]): string | undefined {
  if (check.failure?.code !== "VERIFICATION_FAILED" || check.exitCode === undefined) return undefined;
  const failures = steps.filter(({ failure }) => failure?.code === "VERIFICATION_FAILED").length;
  if (failures >= MAX_FAILURES) return undefined;
  return `\`${check.action.subject}\` must pass before you answer. Mend the cause, then answer again.\n${check.shown}`;
}
