import type { Step } from "../../record/run.ts";
import { failedItself, lastMoment, type Totals, totalsOf } from "../../record/summary.ts";
import type { Turn } from "../turn.ts";

/** A turn in its place on a page. */
export interface RunView extends Turn {
  totals: Totals;
  end: number;
  /** The element for the headings of its sections. */
  Heading: "h2" | "h3";
  /** The id of a step or a section, which is unique on the page. */
  anchor(part: number | string): string;
  /** Where a moment is on the run's time axis, from 0 to 100. */
  at(moment: number): number;
}

/** `number` is the turn's place on a page of several. */
export function runView(turn: Turn, number?: number): RunView {
  const { run } = turn;
  const end = Math.max(lastMoment(run), run.startedAt + 1);
  const prefix = number === undefined ? "" : `turn-${number}-`;
  return {
    ...turn,
    totals: totalsOf(run),
    end,
    Heading: number === undefined ? "h2" : "h3",
    anchor: (part) => prefix + (typeof part === "number" ? `step-${part}` : part),
    at: (moment) => Math.min(100, Math.max(0, 100 * (moment - run.startedAt) / (end - run.startedAt))),
  };
}

export function percent(share: number): string {
  return `${Number(share.toFixed(3))}%`;
}

/** The class that colours a step wherever it is drawn. */
export function tone(step: Step): string {
  if (failedItself(step)) return "failed";
  return step.kind === "member" || step.kind === "tool" && step.name === "delegate" ? "task" : step.kind;
}
