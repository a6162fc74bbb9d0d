// What an open step shows.
import type { JSX } from "preact";
import type { MemberStep, ModelStep, Step, ToolStep } from "../../record/schema.ts";
import { costOf, failedItself } from "../../record/summary.ts";
import { toolsOf } from "../../record/thread.ts";
import { cost } from "../format.ts";
import { oneLine } from "../terminal/text.ts";
import { attemptFacts, callFacts, callWords, isInDiff, leftOutWords, usageWords } from "../words.ts";
import { Prose } from "./prose.tsx";
import { type Added, Sent } from "./sent.tsx";
import { Block, Folded, Labelled, Text } from "./text.tsx";

/** A subject up to this long is all there in the step's row, on any screen. */
const SHORT_SUBJECT = 24;
/** The two lines of a diff that name the file, as the step's row does. */
const FILE_HEADER = /^--- .*\n\+\+\+ .*\n/;

export function Field(
  { label, text, isDiff }: { label: string; text?: string | null; isDiff?: boolean },
): JSX.Element | null {
  return text
    ? (
      <Labelled label={label}>
        <Block text={text} isDiff={isDiff} />
      </Labelled>
    )
    : null;
}

function Failure({ step }: { step: Step }): JSX.Element | null {
  return step.failure && failedItself(step)
    ? (
      <p class="message">
        <Text text={step.failure.message} />
      </p>
    )
    : null;
}

function Facts({ facts }: { facts: (string | false | undefined)[] }): JSX.Element {
  return (
    <p class="facts">
      <Text text={facts.filter(Boolean).join(" · ")} />
    </p>
  );
}

export function MemberBody({ step }: { step: MemberStep }): JSX.Element {
  return (
    <>
      <Failure step={step} />
      <Field label="task" text={step.task} />
      <Field label="instructions" text={step.instructions} />
      <Facts facts={[step.model, `tools: ${toolsOf(step).map(({ name }) => name).join(", ") || "none"}`]} />
    </>
  );
}

export function ModelBody({ step, added }: { step: ModelStep; added: Added }): JSX.Element {
  const { reply, response, request } = step;
  return (
    <>
      <Failure step={step} />
      <Field label="server said" text={response?.body} />
      <Field label="ivralo said" text={step.note} />
      <Sent added={added} />
      <Field label="reasoning" text={reply?.reasoning} />
      <Field label={step.failure || reply?.cutOff ? "partial reply" : "reply"} text={reply?.text} />
      <Facts
        facts={[
          step.member,
          step.name,
          request && `POST ${request.url}`,
          ...attemptFacts(step),
          usageWords(step),
          typeof step.cost === "number" && cost(costOf([step])),
          leftOutWords(step),
        ]}
      />
    </>
  );
}

export function ToolBody({ step }: { step: ToolStep }): JSX.Element {
  const { subject, label, others } = callWords(step);
  const { decision, output, shown, exitCode } = step;
  const named = others.filter(([name]) => !isInDiff(name, step));
  const inDiff = others.filter(([name]) => isInDiff(name, step));
  const fields = (list: [string, string][]): JSX.Element[] =>
    list.map(([name, value]) => <Field key={name} label={name} text={value || '""'} />);
  const isReport = step.action.kind === "delegate" && output !== "";
  return (
    <>
      <Failure step={step} />
      {oneLine(subject, SHORT_SUBJECT) !== subject && <Field label={label} text={subject} />}
      {fields(named)}
      <Field label="edit" text={step.diff?.replace(FILE_HEADER, "")} isDiff />
      {inDiff.length > 0 && <Folded label="The edit's arguments">{fields(inDiff)}</Folded>}
      {isReport
        ? (
          <Labelled label="report">
            <Prose text={output} />
          </Labelled>
        )
        : <Field label="output" text={output} />}
      {!shown.endsWith(output) && (
        <Folded label="What the model was given">
          <Field label="given" text={shown} />
        </Folded>
      )}
      <Facts
        facts={[
          step.member,
          decision && `policy: ${decision.verdict}, rule ${decision.rule}`,
          exitCode !== undefined && `exit status ${exitCode}`,
          !output && !step.failure && step.endedAt !== null && "no output",
          ...callFacts(step),
        ]}
      />
    </>
  );
}
