// What an open step shows.
import type { JSX } from "preact";
import type { MemberStep, ModelStep, Step, ToolSpec, ToolStep } from "../../record/schema.ts";
import { costOf, failedItself } from "../../record/summary.ts";
import type { Added } from "../added-messages.ts";
import { cost, plural, size } from "../format.ts";
import { oneLine } from "../terminal/text.ts";
import { attemptFacts, callFacts, callWords, isInDiff, leftOutWords, usageWords } from "../words.ts";
import { Prose } from "./prose.tsx";
import { Block, Folded, Labelled, Line, Text } from "./text.tsx";

/** A subject up to this long is all there in the step's row, on any screen. */
const SHORT_SUBJECT = 24;
/** The two lines of a diff that name the file, as the step's row does. */
const FILE_HEADER = /^--- .*\n\+\+\+ .*\n/;

function Field(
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
  const tools: ToolSpec[] = JSON.parse(step.tools);
  return (
    <>
      <Failure step={step} />
      <Field label="task" text={step.task} />
      <Field label="instructions" text={step.instructions} />
      <Facts facts={[step.model, `tools: ${tools.map(({ name }) => name).join(", ") || "none"}`]} />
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
      <Sent step={step} added={added} />
      <Field label="reasoning" text={reply?.reasoning} />
      <Field label={step.failure || reply?.cutOff ? "partial reply" : "reply"} text={reply?.text} />
      <Facts
        facts={[
          step.member,
          step.name,
          `POST ${request.url}`,
          ...attemptFacts(step),
          usageWords(step),
          typeof step.cost === "number" && cost(costOf([step])),
          leftOutWords(step),
        ]}
      />
    </>
  );
}

/** What a request added to the one before. Each message is whole in the step that it came from. */
function Sent({ step, added: { earlier, own } }: { step: ModelStep; added: Added }): JSX.Element {
  const kept = step.request.base?.kept ?? 0;
  return (
    <Labelled label="request">
      <ul class="sent">
        {kept > 0 && (
          <li class="quiet">
            {plural(kept, "message")}{" "}
            as before{own.length + earlier.messages > 0 ? ", then" : ", and nothing new"}
          </li>
        )}
        {earlier.messages > 0 && (
          <li class="quiet">
            {plural(earlier.messages, "message")} from before this run, {size(earlier.bytes)}
          </li>
        )}
        {own.map(({ role, bytes, text }, i) => (
          <li key={i}>
            <b>
              + <Line text={role} width={24} />
            </b>{" "}
            <span class="quiet">{size(bytes)}</span>{" "}
            <span class="mono">
              <Line text={text} width={160} />
            </span>
          </li>
        ))}
      </ul>
    </Labelled>
  );
}

export function ToolBody({ step }: { step: ToolStep }): JSX.Element {
  const { subject, label, others } = callWords(step);
  const { decision, output, shown, exitCode } = step;
  const named = others.filter(([name]) => !isInDiff(name, step));
  const inDiff = others.filter(([name]) => isInDiff(name, step));
  const fields = (list: [string, string][]): JSX.Element[] =>
    list.map(([name, value]) => <Field key={name} label={name} text={value || '""'} />);
  const isReport = step.name === "delegate" && output !== "";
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
