import type { FailureCode } from "../base/errors.ts";
import type { Run, Step } from "./schema.ts";

export interface Cost {
  /** The sum of the known prices. */
  usd: number;
  /** Some request's price is unknown, so `usd` is a lower bound. */
  unpriced: boolean;
  /** Some request went to a model on the user's own hardware. */
  local: boolean;
}

export interface Totals {
  durationMs: number;
  members: string[];
  tokens: { input: number; output: number };
  cost: Cost;
  /** Most frequent first, then by name. */
  failures: [FailureCode, number][];
}

/** What a list shows of a run: totals in place of its steps. */
export type RunSummary = Omit<Run, "steps"> & { totals: Totals };

export interface SessionSummary {
  name: string;
  origin?: Run["origin"];
  firstRequest: string;
  runs: number;
  cost: Cost;
  lastUsedAt: number;
}

export function summarise(run: Run): RunSummary {
  const { steps: _steps, ...fields } = run;
  return { ...fields, totals: totalsOf(run) };
}

export function totalsOf(run: Run): Totals {
  const { steps } = run;
  const tokens = { input: 0, output: 0 };
  for (const step of steps) {
    if (step.kind !== "model" || !step.usage) continue;
    tokens.input += step.usage.input;
    tokens.output += step.usage.output;
  }
  return {
    durationMs: lastMoment(run) - run.startedAt,
    members: [...new Set(steps.map((step) => step.member))],
    tokens,
    cost: costOf(steps),
    failures: countFailures(steps),
  };
}

/** When a run ended or, for one that has not, its last sign of life. */
export function lastMoment(run: Run): number {
  return run.endedAt ??
    run.steps.reduce((latest, step) => Math.max(latest, step.endedAt ?? step.startedAt), run.startedAt);
}

/** Null for a step that has not ended. */
export function durationOf(step: Step): number | null {
  return step.endedAt === null ? null : step.endedAt - step.startedAt;
}

export function costOf(steps: Step[]): Cost {
  const cost = { usd: 0, unpriced: false, local: false };
  for (const step of steps) {
    if (step.kind !== "model") continue;
    if (step.cost === null) cost.unpriced = true;
    else if (step.cost === "local") cost.local = true;
    else cost.usd += step.cost ?? 0;
  }
  return cost;
}

/** Whether a failure arose in this step, and was not just passed up to it. */
export function failedItself(step: Step): boolean {
  return step.failure !== null && step.failure.from === undefined;
}

function countFailures(steps: Step[]): [FailureCode, number][] {
  const counts = new Map<FailureCode, number>();
  for (const { failure } of steps.filter(failedItself)) {
    if (failure) counts.set(failure.code, (counts.get(failure.code) ?? 0) + 1);
  }
  return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
}
