// The timeline is SVG because there a position is an attribute: the page's policy forbids inline styles.
import type { JSX } from "preact";
import { shortenings } from "../../analysis/steps.ts";
import type { ModelStep, Step } from "../../record/schema.ts";
import { failedItself } from "../../record/summary.ts";
import { modelSteps } from "../../record/thread.ts";
import { share, thousands } from "../format.ts";
import { across, Bar, BAR_HEIGHT, extent, type Lane, lanesOf, spanOf, ticks } from "./bar.tsx";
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

const HEIGHT = 40;
const HEADROOM = 6;
/** The window is drawn where it is at most this many times the peak. Beside a larger one, growth would look flat. */
const MAX_WINDOW_RATIO = 2.5;

const inputOf = (step: ModelStep): number => step.usage?.input ?? 0;

function ContextChart({ view, grid }: { view: RunView; grid: JSX.Element[] }): JSX.Element | null {
  const measured = modelSteps(view.run).filter((step) => inputOf(step) > 0);
  if (measured.length === 0) return null;
  const shortened = Map.groupBy(shortenings(view.run), (step) => step.member);
  const highest = inputOf(fullestOf(measured));
  return (
    <>
      <p class="divider">Context: the tokens in each request, their peak, and its share of the window</p>
      {[...Map.groupBy(measured, (step) => step.member)].map(([member, requests]) => (
        <div key={member} class="lane context">
          <span>
            <Line text={member} width={32} /> <small>{peakWords(fullestOf(requests))}</small>
          </span>
          <svg height={HEIGHT + HEADROOM}>
            {grid}
            <Growth requests={requests} highest={highest} view={view} />
            {shortened.get(member)?.map(({ n, startedAt }) => (
              <a key={n} href={`#${view.anchor(n)}`}>
                <title>{`The context was shortened at step ${n}`}</title>
                <rect class="cut" x={percent(view.at(startedAt))} width="2" height="100%" />
              </a>
            ))}
          </svg>
        </div>
      ))}
    </>
  );
}

function fullestOf(requests: ModelStep[]): ModelStep {
  return requests.reduce((most, step) => inputOf(step) > inputOf(most) ? step : most);
}

function peakWords(step: ModelStep): string {
  const tokens = thousands(inputOf(step));
  return step.window ? `${tokens} · ${share(inputOf(step), step.window)}` : tokens;
}

/** `highest` is the peak of the whole team, whose members share a scale unless a window sets theirs. */
function Growth(
  { requests, highest, view }: { requests: ModelStep[]; highest: number; view: RunView },
): JSX.Element {
  const fullest = fullestOf(requests);
  const { window = Infinity } = fullest;
  const showsWindow = window <= MAX_WINDOW_RATIO * highest;
  const top = showsWindow ? Math.max(window, inputOf(fullest)) : MAX_WINDOW_RATIO * highest;
  const level = (tokens: number): string => (100 - 100 * tokens / top).toFixed(1);
  const place = (moment: number): string => view.at(moment).toFixed(2);
  const areas = [...Map.groupBy(requests, (step) => step.parent)].map(([parent, own]) => {
    const start = own[0]?.startedAt ?? 0;
    const end = view.run.steps[(parent ?? 0) - 1]?.endedAt ?? view.end;
    const stairs = own.map((step) => `H${place(step.startedAt)}V${level(inputOf(step))}`);
    return `M${place(start)} 100${stairs.join("")}H${place(end)}V100`;
  });
  return (
    <>
      <svg y={HEADROOM} height={HEIGHT} viewBox="0 0 100 100" preserveAspectRatio="none">
        <path class="growth" d={areas.join("")} />
        {showsWindow && <path class="window" d={`M0 ${level(window)}H100`} />}
      </svg>
      {showsWindow && <text class="words" x="4" y={HEADROOM + 13}>window: {thousands(window)}</text>}
    </>
  );
}
