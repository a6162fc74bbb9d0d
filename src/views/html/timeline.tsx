// The timeline is SVG because there a position is an attribute: the page's policy forbids inline styles.
import type { JSX } from "preact";
import { failedItself } from "../../record/summary.ts";
import { fineDuration } from "../format.ts";
import { stepWords } from "../step-words.ts";
import { oneLine } from "../terminal/text.ts";
import { ContextChart } from "./context-chart.tsx";
import { extent, type Lane, lanesOf, type Span, ticks } from "./lanes.ts";
import { percent, type RunView, tone } from "./run-view.ts";
import { Line } from "./text.tsx";

const ROW = { pitch: 26, bar: 22, margin: 10 };
/** About how many characters of a label fit in a hundredth of the axis. */
const CHARACTERS_A_PERCENT = 1.25;

const LEGEND = { model: "model", tool: "tool call", task: "delegation", wait: "waiting", failed: "failed" };

export function Timeline({ view }: { view: RunView }): JSX.Element {
  const { run, end, at, Heading } = view;
  const marks = ticks(end - run.startedAt).map(({ ms, label }) => ({
    x: percent(at(run.startedAt + ms)),
    label,
  }));
  const grid = marks.map(({ x }) => <line key={x} class="grid" x1={x} x2={x} y2="100%" />);
  return (
    <section class="timeline" id={view.anchor("timeline")}>
      <header>
        <Heading>Timeline</Heading>
        <p class="legend">
          {Object.entries(LEGEND).map(([name, words]) => <span key={name} class={name}>{words}</span>)}
        </p>
      </header>
      <div class="card">
        <div class="lane axis">
          <span />
          <svg height="24" aria-hidden="true">
            {marks.map(({ x, label }) => <text key={x} x={x} y="16">{label}</text>)}
          </svg>
        </div>
        {lanesOf(view).map((lane) => <MemberLane key={lane.member} lane={lane} grid={grid} view={view} />)}
        <ContextChart view={view} grid={grid} />
      </div>
    </section>
  );
}

function MemberLane({ lane, grid, view }: { lane: Lane; grid: JSX.Element[]; view: RunView }): JSX.Element {
  const { member, tasks, rows } = lane;
  const height = Math.max(1, rows.length) * ROW.pitch - (ROW.pitch - ROW.bar) + 2 * ROW.margin;
  const bars = rows.flatMap((row, i) => row.map((span) => ({ span, y: ROW.margin + i * ROW.pitch })));
  // Failures are drawn last, so that no neighbour covers one.
  bars.sort((a, b) => Number(failedItself(a.span.step)) - Number(failedItself(b.span.step)));
  return (
    <div class="lane">
      <b>
        <Line text={member} width={32} />
      </b>
      <svg height={height}>
        {tasks.map((task) => (
          <rect
            key={task.step.n}
            class="at-work"
            {...across(task, view)}
            height="100%"
          />
        ))}
        {grid}
        {bars.map(({ span, y }) => <Bar key={span.step.n} span={span} y={y} view={view} />)}
      </svg>
    </div>
  );
}

/** The attributes that put a shape at a stretch of time. */
export function across(stretch: { from: number; to: number }, view: RunView): { x: string; width: string } {
  const { x, width } = extent(stretch, view);
  return { x: percent(x), width: percent(width) };
}

function Bar({ span, y, view }: { span: Span; y: number; view: RunView }): JSX.Element {
  const { step, from, to, wait } = span;
  const { name, subject } = stepWords(step);
  const failed = failedItself(step);
  const { x, width } = extent(span, view);
  const facts = [
    `${step.n}. ${oneLine(`${name} ${subject}`, 100)}`,
    fineDuration(to - from),
    step.failure?.code,
  ];
  const waitWords = wait && `${wait.cause} ${fineDuration(wait.to - wait.from)}`;
  // The list of steps has the same links for a keyboard, without a stop at every bar.
  return (
    <a href={`#${view.anchor(step.n)}`} tabindex={failed ? undefined : -1}>
      <title>{[...facts, waitWords && `waited for ${waitWords}`].filter(Boolean).join(" · ")}</title>
      {wait && waitWords && <Box kind="wait" stretch={wait} label={waitWords} y={y} view={view} />}
      <Box
        kind={tone(step)}
        stretch={span}
        label={step.kind === "model" ? name : `${name} ${subject}`}
        y={y}
        view={view}
      />
      {failed && <circle class="pin" cx={percent(x + width / 2)} cy={y - 3} r="4.5" />}
    </a>
  );
}

interface BoxProps {
  kind: string;
  stretch: { from: number; to: number };
  label: string;
  y: number;
  view: RunView;
}

function Box({ kind, stretch, label, y, view }: BoxProps): JSX.Element {
  const place = { ...across(stretch, view), y, height: ROW.bar };
  const room = Math.floor(extent(stretch, view).width * CHARACTERS_A_PERCENT) - 1;
  return (
    <>
      <rect class={`bar ${kind}${room < 1 ? " thin" : ""}`} {...place} rx="3" />
      {room >= 5 && (
        <svg class={`words ${kind}`} {...place}>
          <text x="6" y="15">{oneLine(label, room)}</text>
        </svg>
      )}
    </>
  );
}
