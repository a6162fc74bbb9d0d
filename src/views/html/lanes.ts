// The timeline's geometry.
import { type Wait, waitOf } from "../../analysis/steps.ts";
import type { Step } from "../../record/schema.ts";
import type { RunView } from "./run-view.ts";

const MAX_ROWS = 8;
const MAX_TICKS = 6;
const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
/** A bar is at least this share of the axis, in percent, or it could be neither seen nor pressed. */
const MIN_WIDTH = 0.3;

export interface Stretch {
  from: number;
  to: number;
}

/** The time that a step worked, and the time that it waited. */
export interface Span extends Stretch {
  step: Step;
  wait?: Wait;
}

export interface Lane {
  member: string;
  tasks: Span[];
  /** Requests, then calls. What ran side by side is in different rows. */
  rows: Span[][];
}

export function spanOf(step: Step, { end }: RunView): Span {
  const wait = waitOf(step, end);
  return { step, from: wait?.cause === "approval" ? wait.to : step.startedAt, to: step.endedAt ?? end, wait };
}

/** Where a stretch of time is drawn, in percent. */
export function extent(
  { from, to }: Stretch,
  { at }: RunView,
): { x: number; width: number } {
  const width = Math.max(MIN_WIDTH, at(to) - at(from));
  return { x: Math.min(at(from), 100 - width), width };
}

export function lanesOf(view: RunView): Lane[] {
  const spans = view.run.steps.map((step) => spanOf(step, view));
  return [...Map.groupBy(spans, ({ step }) => step.member)].map(([member, own]) => ({
    member,
    tasks: own.filter(({ step }) => step.kind === "member"),
    rows: ["model", "tool"].flatMap((kind) => inRows(own.filter(({ step }) => step.kind === kind))),
  }));
}

function inRows(spans: Span[]): Span[][] {
  const rows: { spans: Span[]; freeAt: number }[] = [];
  for (const span of spans) {
    let row = rows.find(({ freeAt }) => freeAt <= span.step.startedAt);
    if (!row && rows.length < MAX_ROWS) rows.push(row = { spans: [], freeAt: 0 });
    row ??= rows.reduce((soonest, each) => each.freeAt < soonest.freeAt ? each : soonest);
    row.spans.push(span);
    row.freeAt = span.to;
  }
  return rows.map((row) => row.spans);
}

/** Round times from the start of a run that took `ms`, with their labels. */
export function ticks(ms: number): { ms: number; label: string }[] {
  const gaps = [
    ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
    ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 20, 30].map((count) => count * unit)),
  ];
  const gap = gaps.find((each) => ms / each <= MAX_TICKS) ?? Math.ceil(ms / MAX_TICKS / HOUR) * HOUR;
  const [unit, name] = gap >= HOUR
    ? [HOUR, "h"]
    : gap >= MINUTE
    ? [MINUTE, "m"]
    : ms >= SECOND
    ? [SECOND, "s"]
    : [1, "ms"];
  // A label at the very end would have no room.
  return Array.from({ length: Math.floor(0.92 * ms / gap) + 1 }, (_, i) => ({
    ms: i * gap,
    label: i === 0 ? "0" : `${i * gap / unit}${name}`,
  }));
}
