// Where a run's time, tokens and money went: by member, and by tool.
import type { JSX } from "preact";
import type { Step } from "../../record/schema.ts";
import { durationOf, failedItself, totalsOf } from "../../record/summary.ts";
import { modelSteps } from "../../record/thread.ts";
import { cost, fineDuration, thousands } from "../format.ts";
import type { RunView } from "./run-view.ts";
import { Line } from "./text.tsx";

/** A shorter run is taken in at a glance, and needs no sums. */
const MIN_STEPS = 12;

const timeOf = (steps: Step[]): number => steps.reduce((sum, step) => sum + (durationOf(step) ?? 0), 0);

export function Breakdown({ view: { run, Heading } }: { view: RunView }): JSX.Element | null {
  if (run.steps.length < MIN_STEPS) return null;
  const members = [...Map.groupBy(modelSteps(run), (step) => step.member)].map(([member, steps]) => {
    const totals = totalsOf({ ...run, steps });
    const counts = [steps.length, totals.tokens.input, totals.tokens.output].map(thousands);
    return [member, ...counts, fineDuration(timeOf(steps)), cost(totals.cost)];
  });
  const tools = [...Map.groupBy(run.steps.filter((step) => step.kind === "tool"), (step) => step.name)]
    .sort(([, a], [, b]) => timeOf(b) - timeOf(a))
    .map(([tool, steps]) => {
      const counts = [steps.length, steps.filter(failedItself).length].map(thousands);
      return [tool, ...counts, fineDuration(timeOf(steps))];
    });
  return (
    <section>
      <header>
        <Heading>Members and tools</Heading>
      </header>
      <div class="breakdown">
        <Table columns={["Member", "Requests", "In", "Out", "Time", "Cost"]} rows={members} />
        <Table columns={["Tool", "Calls", "Failed", "Time"]} rows={tools} />
      </div>
    </section>
  );
}

function Table({ columns, rows }: { columns: string[]; rows: string[][] }): JSX.Element | null {
  if (rows.length === 0) return null;
  return (
    <div class="card">
      <table>
        <thead>
          <tr>{columns.map((name) => <th key={name} scope="col">{name}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map(([name = "", ...figures]) => (
            <tr key={name}>
              <th scope="row">
                <Line text={name} width={32} />
              </th>
              {figures.map((figure, i) => <td key={i}>{figure}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
