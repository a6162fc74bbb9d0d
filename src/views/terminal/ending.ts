import type { Run } from "../../record/run.ts";
import { totalsOf } from "../../record/summary.ts";
import { cost, duration, failureCounts, shortId, tokens } from "../format.ts";
import { contextUse } from "./activity.ts";
import type { Style } from "./style.ts";
import { inert } from "./text.ts";
import { wrap } from "./wrap.ts";

/** The last lines of a run: why it failed, its totals, and the `next` command, which shows the rest. */
export function renderEnding(run: Run, next: string, style: Style): string {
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
    ...wrap([{ text: line }], style.width).map((row) => style.dim(row.replaceAll("\u00a0", " "))),
  ].join("\n");
}
