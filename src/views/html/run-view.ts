import type { Step } from "../../record/schema.ts";
import { failedItself, lastMoment, type Totals, totalsOf } from "../../record/summary.ts";
import type { Turn } from "../turn.ts";

/** A turn in its place on a page. */
export interface RunView extends Turn {
  totals: Totals;
  end: number;
  /** The element for the headings of its sections. */
  Heading: "h2" | "h3";
  /** The id of a step or a section, which is unique on the page. `run` may name another run that it holds. */
  anchor(part: number | string, run?: string): string;
  /** Whether a run is on the page. */
  holds(run: string): boolean;
  /** Where a moment is on the run's time axis, from 0 to 100. */
  at(moment: number): number;
}

/** `places` has the number of each run on a page of several. */
export function runView(turn: Turn, places?: Map<string, number>): RunView {
  const { run } = turn;
  const end = Math.max(lastMoment(run), run.startedAt + 1);
  const anchor = (part: number | string, id = run.id): string =>
    (places ? `turn-${places.get(id)}-` : "") + (typeof part === "number" ? `step-${part}` : part);
  return {
    ...turn,
    totals: totalsOf(run),
    end,
    Heading: places ? "h3" : "h2",
    anchor,
    holds: (id) => places?.has(id) ?? id === run.id,
    at: (moment) => Math.min(100, Math.max(0, 100 * (moment - run.startedAt) / (end - run.startedAt))),
  };
}

export function percent(share: number): string {
  return `${Number(share.toFixed(3))}%`;
}

/** The class that colours a step wherever it is drawn. */
export function tone(step: Step): string {
  if (failedItself(step)) return "failed";
  return step.kind === "model" || step.kind === "tool" && step.action.kind !== "delegate"
    ? step.kind
    : "task";
}
