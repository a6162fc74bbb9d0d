// One step on the timeline: its bar, its wait and its label.
import type { JSX } from "preact";
import { type Wait, waitOf } from "../../analysis/steps.ts";
import { commandOf } from "../../record/call.ts";
import type { Step } from "../../record/schema.ts";
import { failedItself } from "../../record/summary.ts";
import { fineDuration } from "../format.ts";
import { columns, oneLine } from "../terminal/text.ts";
import { stepWords } from "../words.ts";
import { percent, type RunView, tone } from "./run-view.ts";

export const BAR_HEIGHT = 20;
/** About how many characters of a label fit in a hundredth of the axis. */
const CHARACTERS_PER_PERCENT = 1.45;
const MIN_LABEL_LENGTH = 5;
const TELLING_LABEL = 20;
/** A bar narrower than this, in percent, has no room for an outline. */
const THIN = 1;
/** A failure narrower than this gets a pin. */
const EASILY_MISSED = 4;

/** The attributes that put a shape at a stretch of time. */
export function across(stretch: Stretch, view: RunView): { x: string; width: string } {
  const { x, width } = extent(stretch, view);
  return { x: percent(x), width: percent(width) };
}

/** `next` is what follows in the same row. */
export function Bar(
  { span, next, y, view }: { span: Span; next?: Span; y: number; view: RunView },
): JSX.Element {
  const { step, from, to, wait } = span;
  const { name, subject } = stepWords(step);
  const failed = failedItself(step);
  const waitWords = wait && `${wait.cause} ${fineDuration(wait.to - wait.from)}`;
  const tip = [
    `${step.n}. ${oneLine(`${name} ${subject}`, 100)}`,
    fineDuration(to - from),
    step.failure?.code,
    waitWords && `waited for ${waitWords}`,
  ];

  const bar = extent(span, view);
  const freeTo = wait?.cause === "retry" ? to : next?.step.startedAt ?? view.end;
  const gap = { x: bar.x + bar.width, width: view.at(freeTo) - bar.x - bar.width };
  const label = step.kind !== "tool" ? name : commandOf(step) || `${name} ${subject}`;
  const fits = room(bar) >= columns(oneLine(label, TELLING_LABEL));
  const isBeside = step.kind === "tool" && !fits && gap.width > bar.width;
  // The list of steps has the same links for a keyboard, without a stop at every bar.
  return (
    <a href={`#${view.anchor(step.n)}`} tabindex={failed ? undefined : -1}>
      <title>{tip.filter(Boolean).join(" · ")}</title>
      {wait && waitWords && (
        <>
          <Box kind="wait" place={extent(wait, view)} y={y} />
          <Label kind="on-bar wait" place={extent(wait, view)} text={waitWords} y={y} />
        </>
      )}
      <Box kind={tone(step)} place={bar} y={y} />
      <Label
        kind={`${isBeside ? "beside" : "on-bar"} ${tone(step)}`}
        place={isBeside ? gap : bar}
        text={label}
        y={y}
      />
      {failed && bar.width < EASILY_MISSED && (
        <circle class="pin" cx={percent(bar.x + bar.width / 2)} cy={y - 1} r="4.5" />
      )}
    </a>
  );
}

interface Shape {
  kind: string;
  place: { x: number; width: number };
  y: number;
}

function attributes({ place, y }: Shape): { x: string; width: string; y: number; height: number } {
  return { x: percent(place.x), width: percent(place.width), y, height: BAR_HEIGHT };
}

function room({ width }: Shape["place"]): number {
  return Math.floor(width * CHARACTERS_PER_PERCENT) - 1;
}

function Box(shape: Shape): JSX.Element {
  return (
    <rect
      class={`bar ${shape.kind}${shape.place.width < THIN ? " thin" : ""}`}
      {...attributes(shape)}
      rx="3"
    />
  );
}

/** In an `svg` of its own, which clips it where the screen is narrower than was reckoned with. */
function Label({ text, ...shape }: Shape & { text: string }): JSX.Element | null {
  const characters = room(shape.place);
  if (characters < MIN_LABEL_LENGTH) return null;
  return (
    <svg class={`words ${shape.kind}`} {...attributes(shape)}>
      <text x="5" y="14">{oneLine(text, characters)}</text>
    </svg>
  );
}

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
export function extent({ from, to }: Stretch, { at }: RunView): { x: number; width: number } {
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
