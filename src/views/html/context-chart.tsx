// How each member's context grew, on the timeline's axis.
import type { JSX } from "preact";
import { shortenings } from "../../analysis/steps.ts";
import type { ModelStep } from "../../record/schema.ts";
import { modelSteps } from "../../record/thread.ts";
import { share, thousands } from "../format.ts";
import { percent, type RunView } from "./run-view.ts";
import { Line } from "./text.tsx";

const HEIGHT = 40;
const HEADROOM = 6;
/** The window is drawn where it is at most this many times the peak. Beside a larger one, growth would look flat. */
const MAX_WINDOW_RATIO = 2.5;

const inputOf = (step: ModelStep): number => step.usage?.input ?? 0;

export function ContextChart({ view, grid }: { view: RunView; grid: JSX.Element[] }): JSX.Element | null {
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
