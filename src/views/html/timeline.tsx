// The timeline is SVG because there a position is an attribute: the page's policy forbids inline styles.
import type { JSX } from "preact";
import type { Step } from "../../record/schema.ts";
import { failedItself } from "../../record/summary.ts";
import { across, Bar, BAR_HEIGHT } from "./bar.tsx";
import { ContextChart } from "./context-chart.tsx";
import { extent, type Lane, lanesOf, spanOf, ticks } from "./lanes.ts";
import { percent, type RunView, tone } from "./run-view.ts";
import { Line } from "./text.tsx";

const ROW = { pitch: 24, margin: 9 };

const LEGEND = { model: "model", tool: "tool call", task: "delegation", wait: "waiting", failed: "failed" };

export function Timeline({ view }: { view: RunView }): JSX.Element {
  const { run, end, at, Heading } = view;
  const marks = ticks(end - run.startedAt).map(({ ms, label }) => ({
    x: percent(at(run.startedAt + ms)),
    label,
  }));
  const grid = marks.map(({ x }) => <line key={x} class="grid" x1={x} x2={x} y2="100%" />);
  const lanes = lanesOf(view);
  const drawn = new Set(
    lanes.flatMap(({ rows }) => rows.flat()).flatMap(({ step, wait }) => [tone(step), wait && "wait"]),
  );
  const legend = Object.entries(LEGEND).filter(([name]) => drawn.has(name));
  const first = run.steps.find(failedItself);
  const pole = first && percent(middleOf(first, view));
  const lines = pole ? [...grid, <line key="pole" class="first" x1={pole} x2={pole} y2="100%" />] : grid;
  return (
    <section class="timeline" id={view.anchor("timeline")}>
      <header>
        <Heading>Timeline</Heading>
        <p class="legend">
          {legend.map(([name, words]) => <span key={name} class={name}>{words}</span>)}
        </p>
      </header>
      <div class="card">
        <div class="lane axis">
          <span />
          <svg height="24" aria-hidden="true">
            {marks.map(({ x, label }) => <text key={x} x={x} y="16">{label}</text>)}
          </svg>
        </div>
        {first && <FirstFailure step={first} view={view} />}
        {lanes.map((lane) => <MemberLane key={lane.member} lane={lane} grid={lines} view={view} />)}
        <ContextChart view={view} grid={grid} />
      </div>
    </section>
  );
}

function middleOf(step: Step, view: RunView): number {
  const { x, width } = extent(spanOf(step, view), view);
  return x + width / 2;
}

/** A flag, whose pole runs down through the lanes to the step's bar. */
function FirstFailure({ step, view }: { step: Step; view: RunView }): JSX.Element {
  const place = middleOf(step, view);
  const [x, isLeft] = [percent(place), place < 50];
  return (
    <div class="lane axis">
      <span />
      <svg height="20">
        <line class="first" x1={x} x2={x} y1="2" y2="100%" />
        <a href={`#${view.anchor(step.n)}`}>
          <text class="first" x={x} dx={isLeft ? 5 : -5} y="12" text-anchor={isLeft ? "start" : "end"}>
            first failure, step {step.n}
          </text>
        </a>
      </svg>
    </div>
  );
}

function MemberLane({ lane, grid, view }: { lane: Lane; grid: JSX.Element[]; view: RunView }): JSX.Element {
  const { member, tasks, rows } = lane;
  const height = Math.max(1, rows.length) * ROW.pitch - (ROW.pitch - BAR_HEIGHT) + 2 * ROW.margin;
  const bars = rows.flatMap((row, i) =>
    row.map((span, place) => ({ span, next: row[place + 1], y: ROW.margin + i * ROW.pitch }))
  );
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
        {bars.map((bar) => <Bar key={bar.span.step.n} {...bar} view={view} />)}
      </svg>
    </div>
  );
}
