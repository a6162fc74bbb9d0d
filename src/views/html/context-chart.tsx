// How each member's context grew, on the timeline's axis.
import type { JSX } from "preact";
import { shortenings } from "../../analysis/shortenings.ts";
import type { ModelStep } from "../../record/model-step.ts";
import { modelSteps } from "../../record/request.ts";
import { thousands } from "../format.ts";
import { percent, type RunView } from "./run-view.ts";
import { Line } from "./text.tsx";

const HEIGHT = { all: 64, caption: 22 };
/** A context that took less of its window than this is drawn to its own scale, or it would be a flat line. */
const SMALLEST_SHARE = 0.25;

const inputOf = (step: ModelStep): number => step.usage?.input ?? 0;

export function ContextChart({ view, grid }: { view: RunView; grid: JSX.Element[] }): JSX.Element {
  const measured = modelSteps(view.run).filter((step) => inputOf(step) > 0);
  const shortened = shortenings(view.run);
  return (
    <>
      {[...Map.groupBy(measured, (step) => step.member)].map(([member, requests]) => (
        <div key={member} class="lane context">
          <span>
            <Line text={member} width={32} /> <small>context</small>
          </span>
          <svg height={HEIGHT.all}>
            {grid}
            <Growth requests={requests} view={view} />
            {shortened.filter((step) =>
              step.member === member
            ).map(({ n, startedAt }) => (
              <a key={n} href={`#${view.anchor(n)}`}>
                <title>{`The context was shortened at step ${n}`}</title>
                <rect
                  class="cut"
                  x={percent(view.at(startedAt))}
                  y={HEIGHT.caption}
                  width="2"
                  height={HEIGHT.all - HEIGHT.caption}
                />
              </a>
            ))}
          </svg>
        </div>
      ))}
    </>
  );
}

function Growth({ requests, view }: { requests: ModelStep[]; view: RunView }): JSX.Element {
  const fullest = requests.reduce((most, step) => inputOf(step) > inputOf(most) ? step : most);
  const [peak, window] = [inputOf(fullest), fullest.window];
  const share = window ? peak / window : 0;
  const top = share >= SMALLEST_SHARE ? Math.max(peak, window ?? 0) : peak;
  const level = (tokens: number): string => (100 - 100 * tokens / top).toFixed(1);
  const place = (moment: number): string => view.at(moment).toFixed(2);
  const areas = [...Map.groupBy(requests, (step) => step.parent)].map(([parent, own]) => {
    const stairs = own.map((step, i) =>
      `${i === 0 ? "M" : "H"}${place(step.startedAt)}${i === 0 ? " 100" : ""}V${level(inputOf(step))}`
    );
    return `${stairs.join("")}H${place(view.run.steps[(parent ?? 0) - 1]?.endedAt ?? view.end)}V100`;
  });
  const ofWindow = window
    ? ` of ${thousands(window)} (${share < 0.01 ? "under 1" : Math.floor(share * 100)}%)`
    : "";
  return (
    <>
      <text y="15">{`peak ${thousands(peak)} tokens${ofWindow}`}</text>
      <svg
        y={HEIGHT.caption}
        height={HEIGHT.all - HEIGHT.caption}
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
      >
        <path class="growth" d={areas.join("")} />
        {window && share >= SMALLEST_SHARE ? <path class="window" d={`M0 ${level(window)}H100`} /> : null}
      </svg>
    </>
  );
}
