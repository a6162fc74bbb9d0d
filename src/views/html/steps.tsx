// Every step as a row with a bar, which opens to show all that the step sent and got.
import type { JSX } from "preact";
import { hiddenFailure } from "../../analysis/commands/checks.ts";
import { inReadingOrder, shortenings } from "../../analysis/steps.ts";
import type { Step } from "../../record/schema.ts";
import { durationOf, failedItself } from "../../record/summary.ts";
import { fineDuration, plural } from "../format.ts";
import { leftOutWords, stepWords, usageWords } from "../words.ts";
import { across, spanOf } from "./bar.tsx";
import { type RunView, tone } from "./run-view.ts";
import { addedMessages, Field, MemberBody, ModelBody, ToolBody } from "./step-body.tsx";
import { Line } from "./text.tsx";

/** In a run of no more calls than this, all of them start open. */
const FEW_CALLS = 6;
const MAX_INDENT = 3;

export function Steps({ view }: { view: RunView }): JSX.Element {
  const { run, findings, Heading } = view;
  const added = addedMessages(view);
  const shortened = new Set<Step>(shortenings(run));
  const hasFewCalls = run.steps.filter((step) => step.kind === "tool").length <= FEW_CALLS;
  const notes = Map.groupBy(findings, (finding) => finding.step);
  return (
    <section id={view.anchor("steps")}>
      <header>
        <Heading>Steps</Heading>
        {!hasFewCalls && <Filter view={view} />}
      </header>
      <div class="card steps">
        {inReadingOrder(run).map(({ step, depth }) => (
          <>
            {step.kind === "model" && shortened.has(step) && (
              <p class="shortened">The context was shortened here, and {leftOutWords(step)}.</p>
            )}
            <details
              id={view.anchor(step.n)}
              class={`step ${tone(step)} depth-${Math.min(depth, MAX_INDENT)}`}
              data-kind={step.kind}
              open={failedItself(step) ||
                tone(step) === "tool" && (hasFewCalls || "diff" in step && !!step.diff)}
            >
              <Row step={step} hasFinding={notes.has(step.n)} view={view} />
              <div class="body">
                {notes.get(step.n)?.map(({ kind, message }) => (
                  <p key={kind} class="note">
                    <Line text={message} width={400} />
                  </p>
                ))}
                {step.kind === "member" && <MemberBody step={step} />}
                {step.kind === "model" && <ModelBody step={step} added={added.get(step)!} />}
                {step.kind === "tool" && <ToolBody step={step} />}
                {"text" in step && <Field label={step.kind} text={step.text} />}
                {step.failure?.from !== undefined && (
                  <p class="quiet">
                    The failure arose in{" "}
                    <a href={`#${view.anchor(step.failure.from)}`}>step {step.failure.from}</a>.
                  </p>
                )}
              </div>
            </details>
          </>
        ))}
      </div>
    </section>
  );
}

/** The style sheet hides the rows that the chosen button does not ask for. */
function Filter({ view }: { view: RunView }): JSX.Element {
  const choices = {
    all: "All",
    calls: "Tool calls",
    ...view.totals.failures.length > 0 && { failures: "Failures" },
  };
  return (
    <div class="filter" role="radiogroup" aria-label="Steps to show">
      {Object.entries(choices).map(([value, words]) => (
        <label key={value}>
          <input type="radio" name={view.anchor("filter")} value={value} checked={value === "all"} />
          {words}
        </label>
      ))}
    </div>
  );
}

function Row({ step, hasFinding, view }: { step: Step; hasFinding: boolean; view: RunView }): JSX.Element {
  const span = spanOf(step, view);
  const ms = durationOf(step);
  const { name, subject } = stepWords(step);
  return (
    <summary>
      <span class="n">{step.n}</span>
      <span class="what">
        <b>
          <Line text={step.kind === "member" ? step.member : name} width={32} />
        </b>{" "}
        <span class={step.kind === "tool" ? "subject mono" : "subject"}>
          <Line text={gist(step) || subject} width={140} />
        </span>
      </span>
      <span class="result">
        {step.masked && <mark class="masked">redacted</mark>}
        {hasFinding && <span class="flag">finding</span>}
        {step.failure
          ? <span class={failedItself(step) ? "code" : "code passed-up"}>{step.failure.code}</span>
          : step.kind === "tool" && hiddenFailure(step)
          ? <span class="code">check failed</span>
          : <span class="usage">{amount(step)}</span>}
      </span>
      <span class="time">{ms === null ? "open" : fineDuration(ms)}</span>
      <svg aria-hidden="true">
        {span.wait && <rect class="bar wait thin" {...across(span.wait, view)} height="8" />}
        <rect class={`bar ${tone(step)} thin`} {...across(span, view)} height="8" />
      </svg>
    </summary>
  );
}

/** A request's tokens, or the length of a call's output. */
function amount(step: Step): string {
  if (step.kind === "model") return usageWords(step);
  if (step.kind !== "tool" || step.diff || !step.output) return "";
  return plural(step.output.trimEnd().split("\n").length, "line");
}

/** What a task was, or what came of a request: more telling in a list than the model's name. */
function gist(step: Step): string | undefined {
  if (step.kind === "member") return step.task;
  if ("text" in step) return step.text;
  if (step.kind !== "model" || step.failure) return undefined;
  const called = new Set(step.reply?.calls.map(({ name }) => name));
  return step.reply?.text.trim() || (called.size > 0 ? `calls ${[...called].join(", ")}` : undefined);
}
