// What a reader sees first: the task, how it ended, and what it took.
import type { JSX } from "preact";
import type { Status, Step } from "../../record/schema.ts";
import { durationOf, failedItself, totalsOf } from "../../record/summary.ts";
import { modelSteps } from "../../record/thread.ts";
import { cost, fineDuration, plural, thousands } from "../format.ts";
import { oneLine } from "../terminal/text.ts";
import type { RunView } from "./run-view.ts";
import { Block, Folded, Line, Text } from "./text.tsx";

const MAX_TITLE_LENGTH = 160;
const SHORT_TASK = { characters: 240, lines: 4 };

const OUTCOMES: Record<Status, string> = {
  ok: "Answered",
  failed: "Failed",
  cancelled: "Cancelled",
  interrupted: "Interrupted",
  running: "Still running",
};

export function titleOf(prompt: string): string {
  return oneLine(prompt.trim().split("\n", 1)[0] ?? "", MAX_TITLE_LENGTH) || "(no task)";
}

/** The whole of a task for which a title had no room. A long one must not push the failures off the screen. */
export function Task({ prompt }: { prompt: string }): JSX.Element | null {
  if (titleOf(prompt) === prompt.trim()) return null;
  const isShort = prompt.length <= SHORT_TASK.characters && prompt.split("\n").length <= SHORT_TASK.lines;
  return (
    <details class="task-text folded" open={isShort}>
      <summary>The whole task</summary>
      <Block text={prompt} />
    </details>
  );
}

export function failureCount({ totals }: RunView): number {
  return totals.failures.reduce((sum, [, count]) => sum + count, 0);
}

export function Outcome({ status }: { status: Status }): JSX.Element {
  return <span class={`outcome ${status}`}>{OUTCOMES[status]}</span>;
}

export function Totals({ view }: { view: RunView }): JSX.Element {
  const { run, totals } = view;
  const requests = modelSteps(run);
  const calls = run.steps.filter((step) => step.kind === "tool").length;
  const cached = requests.reduce((sum, { usage }) => sum + (usage?.cacheRead ?? 0), 0);
  const failures = failureCount(view);
  const models = [...new Set(requests.map(({ name }) => name))];
  const price = cost(totals.cost);
  const figures: [name: string, value: JSX.Element | string, note: string][] = [
    [
      "Outcome",
      <Outcome key="outcome" status={run.status} />,
      failures > 0 ? plural(failures, "failure") : "no failures",
    ],
    ["Time", fineDuration(totals.durationMs), totals.members.join(", ")],
    ["Steps", thousands(run.steps.length), `${plural(calls, "call")}, ${plural(requests.length, "request")}`],
    [
      "Tokens in",
      thousands(totals.tokens.input),
      `${cached > 0 ? `${thousands(cached)} cached, ` : ""}${thousands(totals.tokens.output)} out`,
    ],
    ["Cost", price === "?" ? "unknown" : price, models.join(", ")],
  ];
  return (
    <dl class="totals">
      {figures.map(([name, value, note]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd class="figure">{value}</dd>
          <dd class={name === "Outcome" && failures > 0 ? "alarm" : "quiet"}>
            <Line text={note} width={80} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

const MAX_CHANGES_UNFOLDED = 20;

export function Changes(
  { view: { run: { changes = [] }, Heading, anchor } }: { view: RunView },
): JSX.Element | null {
  if (changes.length === 0) return null;
  const list = (
    <ul class="card changes">
      {changes.map(({ path, status, step }) => (
        <li key={path}>
          <span class="quiet">{status}</span>
          <code>
            <Text text={path} />
          </code>
          {step !== undefined && <a href={`#${anchor(step)}`}>step {step}</a>}
        </li>
      ))}
    </ul>
  );
  return (
    <section>
      <header>
        <Heading>Changed files</Heading>
      </header>
      {changes.length > MAX_CHANGES_UNFOLDED
        ? <Folded label={plural(changes.length, "file")}>{list}</Folded>
        : list}
    </section>
  );
}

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
