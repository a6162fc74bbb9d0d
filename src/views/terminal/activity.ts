// A run as it goes: the lines for steps that are under way, and for those that have ended.
import { claimWords } from "../../analysis/claims.ts";
import { hiddenFailure } from "../../analysis/commands/checks.ts";
import type { Claim } from "../../analysis/why/claim.ts";
import { type Action, type CommandAction, LEAVE_SANDBOX } from "../../policy/action.ts";
import type { ModelStep, Run, Step } from "../../record/schema.ts";
import { durationOf, totalsOf } from "../../record/summary.ts";
import type { ApprovalRequest } from "../../tools/toolbox.ts";
import { cost, duration, failureCounts, plural, shortId, tokens } from "../format.ts";
import { diffLine, type Style } from "./style.ts";
import { columns, inert, lines, oneLine, wrap, wrapped } from "./text.ts";

/** Room for a failure's cause and for the remedy at its end, but not for the text that some go on to quote. */
const MAX_MESSAGE_LENGTH = 500;

/** Who does what, with `ending` after it, in at most the style's width. */
function line(sign: string, step: Step, ending: string, paint: Style["dim"], { width }: Style): string {
  const who = step.parent === 1 ? "" : `${step.member}: `;
  const tail = oneLine(ending, Math.floor(width * 2 / 3));
  return `${sign} ${oneLine(who + whatOf(step), width - columns(tail) - 5)}  ${paint(tail)}`;
}

function whatOf(step: Step): string {
  return step.kind === "tool" ? `${step.name} ${step.action.subject}` : step.name;
}

/** `state` is such as "thinking", or what a slow tool has reported. */
export function underWay(step: Step, state: string, ms: number, style: Style): string {
  const ending = `${oneLine(state, style.width >> 1)} ${duration(ms)}`;
  return line(style.yellow("…"), step, ending, style.dim, style);
}

export function retryWait(step: ModelStep, now: number, style: Style): string {
  const left = Math.max(0, (step.endedAt ?? now) + (step.retryWaitMs ?? 0) - now);
  return line(style.yellow("…"), step, `trying again in ${duration(left)}`, style.dim, style);
}

/** Nothing for a step that is no news: any but a call or a request that failed. */
export function ended(step: Step, style: Style): string[] {
  if (step.kind !== "tool" && !(step.kind === "model" && step.failure)) return [];
  const hidden = step.kind === "tool" && hiddenFailure(step);
  if (hidden) return [line(style.red("✗"), step, `check failed: ${hidden}`, style.red, style)];
  if (!step.failure) {
    const waited = step.kind === "tool" && step.approval?.waitMs || 0;
    const facts = [
      step.kind === "tool" && step.diff && changedLines(step.diff),
      duration(Math.max(0, (durationOf(step) ?? 0) - waited)),
    ];
    return [line(style.green("✓"), step, facts.filter(Boolean).join("  "), style.dim, style)];
  }
  const retry = step.kind === "model" && step.retryWaitMs !== undefined
    ? `, again in ${duration(step.retryWaitMs)}`
    : "";
  const ending = `failed ${step.failure.code}${retry}`;
  const heading = line(style.red("✗"), step, ending, style.red, style);
  // Why a member failed is told under its `delegate` call. The run's ending tells of the lead, and of Ctrl-C.
  const isToldHere = step.kind === "tool" && step.failure.code !== "CANCELLED";
  const message = isToldHere ? wrapped(oneLine(step.failure.message, MAX_MESSAGE_LENGTH), style, 3) : [];
  return [heading, ...message.map((row) => style.dim(`  ${row}`))];
}

function changedLines(diff: string): string {
  const body = diff.slice(Math.max(0, diff.indexOf("\n@@")));
  return `+${body.split("\n+").length - 1} -${body.split("\n-").length - 1}`;
}

/** How much of the lead's window a run left in use. */
function contextUse(steps: Step[]): string | undefined {
  const last = steps.findLast((step): step is ModelStep =>
    step.kind === "model" && step.parent === 1 && !!step.usage
  );
  if (!last?.usage) return undefined;
  const used = last.usage.input + last.usage.output;
  return `context ${last.window ? `${Math.round(100 * used / last.window)}%` : plural(used, "token")}`;
}

const MAX_CLAIMS_LISTED = 8;

export function claimLines(run: Run, claims: Claim[], style: Style): string[] {
  return [
    ...claims.slice(0, MAX_CLAIMS_LISTED).flatMap((claim) =>
      wrapped(`unsupported: ${claimWords(claim, run)}`, style, 3)
        .map((row, i) => i === 0 ? row.replace("unsupported:", (word) => style.red(word)) : `  ${row}`)
    ),
    ...claims.length > MAX_CLAIMS_LISTED ? ["and more, which `ivralo why` lists"] : [],
  ];
}

/** The last lines of a run: why it failed, its unsupported `claims`, its totals, and the `next` command. */
export function renderEnding(run: Run, claims: Claim[], next: string, style: Style): string {
  const totals = totalsOf(run);
  const facts = [
    `run ${shortId(run.id)} ${run.status}`,
    duration(totals.durationMs),
    tokens(totals.tokens),
    totals.cost.unpriced && totals.cost.usd === 0 ? "cost ?" : cost(totals.cost),
    contextUse(run.steps),
    run.status === "ok" && totals.failures.length > 0 && `failures: ${failureCounts(totals.failures)}`,
    `see ${next}`,
  ].filter((fact) => typeof fact === "string");
  // With no-break spaces in them, the facts stay whole where the line has to be broken.
  const line = facts.map((fact) => fact.replaceAll(" ", "\u00a0")).join("  ");
  return [
    ...run.status === "failed" && run.failure
      ? [`${style.red(`${run.failure.code}:`)} ${inert(run.failure.message)}`]
      : [],
    ...claimLines(run, claims, style),
    ...wrap([{ text: line }], style.width).map((row) => style.dim(row.replaceAll("\u00a0", " "))),
  ].join("\n");
}

/** The rules whose reason would only repeat the heading. */
const SELF_EVIDENT = ["edit", "mcp"];

/** What an action would do, and what "always" would then cover. */
function lastingChoices({ rule, prefixes }: ApprovalRequest["decision"], what: string): string {
  if (rule === LEAVE_SANDBOX) return "";
  if (!prefixes) return `  [a] always allow ${what} in this session`;
  const starts = prefixes.map((prefix) => `\`${oneLine(prefix, Infinity)}\``).join(" and ");
  return `  [a] always allow ${starts} in this session  [w] in this workspace`;
}

function actionWords(action: Action): { verb: string; detail: string; always: string } {
  switch (action.kind) {
    case "read":
      return {
        verb: "read a file",
        detail: action.path,
        always: action.outside ? "reads outside the workspace" : "reads",
      };
    case "write":
      return { verb: "change a file", detail: action.path, always: "edits" };
    case "command":
      return {
        verb: `run a command${reachOf(action)}`,
        detail: action.command,
        always: "this command",
      };
    case "fetch":
      return { verb: "fetch a page", detail: action.url.href, always: "this host" };
    case "mcp":
      return { verb: "call a tool", detail: `${action.tool} of ${action.server}`, always: "this tool" };
    case "job":
    case "delegate":
      return { verb: "go on", detail: "", always: "this" };
  }
}

function reachOf({ leavesSandbox, network, port }: CommandAction): string {
  if (leavesSandbox) return " outside the sandbox";
  if (network) return ", with the network";
  return port ? `, and open port ${port}` : "";
}

/** All that is being approved, with nothing left out, and the ways to approve it. */
export function renderQuestion(
  { step: { member }, action, decision, preview }: ApprovalRequest,
  style: Style,
): string {
  const { verb, detail, always } = actionWords(action);
  const isDiff = action.kind === "write" && preview;
  return [
    `${style.yellow("?")} ${style.bold(inert(`${member} wants to ${verb}`))}`,
    ...[
      ...SELF_EVIDENT.includes(decision.rule) ? [] : [style.dim(inert(`Asked because ${decision.reason}.`))],
      ...isDiff ? [] : lines(detail).map(style.cyan),
      ...lines(preview ?? "").map((line) => isDiff ? diffLine(line, style) : line),
      `[y] yes${lastingChoices(decision, always)}`,
    ].map((line) => `  ${line}`),
  ].join("\n");
}
