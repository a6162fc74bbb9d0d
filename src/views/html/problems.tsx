// What went wrong, above all else on the page.
import type { JSX } from "preact";
import type { Step } from "../../record/schema.ts";
import { failedItself } from "../../record/summary.ts";
import { thousands } from "../format.ts";
import { alsoSteps, stepWords } from "../words.ts";
import type { RunView } from "./run-view.ts";
import { Line, Text } from "./text.tsx";

const MAX_FAILURES_LISTED = 3;
const MAX_MESSAGE_LENGTH = 260;
const MAX_QUOTE_LENGTH = 120;

export function Problems({ view }: { view: RunView }): JSX.Element {
  return (
    <>
      <Failures view={view} />
      <Findings view={view} />
    </>
  );
}

/** The first few failures, and the one that ended the run. */
function Failures({ view }: { view: RunView }): JSX.Element | null {
  const { run, totals, Heading } = view;
  const failed = run.steps.filter(failedItself);
  if (failed.length === 0) return null;
  const fatal = run.failure ? run.steps[(run.failure.from ?? 1) - 1] : undefined;
  const listed = failed.filter((step) => step !== fatal).slice(0, MAX_FAILURES_LISTED);
  if (fatal) listed.unshift(fatal);
  const roleOf = (step: Step): string => {
    if (step === fatal) return "ended the run";
    const isRetried = step.kind === "model" && step.retryWaitMs !== undefined;
    return [step === failed[0] && failed.length > 1 && "first failure", isRetried && "retried"].filter(
      Boolean,
    ).join(", ");
  };
  const more = failed.filter((step) => !listed.includes(step)).length;
  return (
    <section class="problems failures">
      <header>
        <Heading>Failures</Heading>
        <p>
          {totals.failures.map(([code, count]) => (
            <a
              key={code}
              href={`#${view.anchor(failed.find((step) => step.failure?.code === code)?.n ?? 1)}`}
            >
              {thousands(count)} {code}
            </a>
          ))}
        </p>
      </header>
      <ul>
        {listed.map((step) => (
          <Failure
            key={step.n}
            step={step}
            view={view}
            role={roleOf(step)}
          />
        ))}
      </ul>
      {more > 0 && (
        <p class="more quiet">{thousands(more)} more, in red on the timeline and open among the steps.</p>
      )}
    </section>
  );
}

function Failure({ step, view, role }: { step: Step; view: RunView; role: string }): JSX.Element {
  const { name, subject } = stepWords(step);
  return (
    <li>
      <a class="where" href={`#${view.anchor(step.n)}`}>Step {step.n}</a>
      <div>
        <p>
          <span class="quiet">
            <Line text={step.member} width={32} />
          </span>{" "}
          <b>
            <Line text={name} width={32} />
          </b>{" "}
          <code>
            <Line text={subject} width={70} />
          </code>{" "}
          <span class="code">{step.failure?.code}</span> {role && <span class="role">{role}</span>}
        </p>
        <p class="quiet">
          <Line text={step.failure?.message ?? ""} width={MAX_MESSAGE_LENGTH} />{" "}
          {step.kind === "tool" && step.output && (
            <samp>
              <Line text={tellingLine(step.output)} width={MAX_QUOTE_LENGTH} />
            </samp>
          )}
        </p>
      </div>
    </li>
  );
}

/** The first line of an output that speaks of an error and is no passing test's name, or else its last. */
function tellingLine(output: string): string {
  const lines = output.trimEnd().split("\n");
  const isPassing = (line: string): boolean =>
    /^\s*(?:ok |✓|✔|# Subtest|--- PASS|=== RUN)|\.\.\. ok\b|PASSED/.test(line);
  return lines.find((line) =>
    /\b(fail(ed)?|\w*error|fatal|panicked|not ok)\b/i.test(line) && !isPassing(line)
  ) ?? lines.at(-1) ?? "";
}

function Findings({ view }: { view: RunView }): JSX.Element | null {
  const { findings, Heading } = view;
  if (findings.length === 0) return null;
  return (
    <section class="problems findings">
      <header>
        <Heading>Findings</Heading>
      </header>
      <ul>
        {findings.map((finding, i) => {
          const { listed, more } = alsoSteps(finding);
          return (
            <li key={i}>
              <a class="where" href={`#${view.anchor(finding.step)}`}>Step {finding.step}</a>
              <p>
                <Text text={finding.message} />
                {listed.length > 0 && (
                  <span class="quiet">
                    {" Also in "}
                    {listed.map((n, i) => (
                      <>
                        {i > 0 && ", "}
                        <a href={`#${view.anchor(n)}`}>step {n}</a>
                      </>
                    ))}
                    {more}.
                  </span>
                )}
              </p>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
