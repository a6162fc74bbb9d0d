// What an open step shows.
import type { JSX } from "preact";
import { contextAt } from "../../record/context.ts";
import { type Message, sum, textOf } from "../../record/message.ts";
import type { MemberStep, ModelStep, Step, ToolStep } from "../../record/schema.ts";
import { costOf, failedItself } from "../../record/summary.ts";
import { modelSteps, type Thread, toolsOf } from "../../record/thread.ts";
import { cost, plural, size } from "../format.ts";
import { oneLine } from "../terminal/text.ts";
import type { MessageWords } from "../words.ts";
import {
  attemptFacts,
  bytesOf,
  callFacts,
  callWords,
  isInDiff,
  leftOutWords,
  messageWords,
  usageWords,
} from "../words.ts";
import { Prose } from "./prose.tsx";
import { Block, Folded, Labelled, Line, Text } from "./text.tsx";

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
      <Field label={request ? "ivralo said" : "the agent said"} text={step.note} />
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

// What each request added to the one before. A message is whole in the step that it came from.
export interface Added {
  kept: number;
  /** The messages of earlier runs, of which a run's own page tells only the size. */
  earlier: MessageWords[];
  own: MessageWords[];
}

export function addedMessages(thread: Thread): Map<ModelStep, Added> {
  const contexts = new Map<number | null, Message[]>();
  return new Map(
    modelSteps(thread.run).map((step) => {
      const [context, before = []] = [contextAt(thread, step), contexts.get(step.parent)];
      contexts.set(step.parent, context);
      const firstNew = context.findIndex((message, i) => !isSame(message, before[i]));
      const added = context.slice(firstNew < 0 ? context.length : firstNew);
      const words = (isOwn: boolean): MessageWords[] =>
        added.filter(({ from }) => (from.run === thread.run.id) === isOwn).flatMap((message) =>
          messageWords(message, step.name)
        );
      const kept = sum(
        context.slice(0, context.length - added.length),
        (message) => message.role === "tool" ? message.results.length : 1,
      );
      return [step, { kept, earlier: words(false), own: words(true) }];
    }),
  );
}

/** The note that stands for dropped turns is made anew for each request. */
function isSame(a: Message, b: Message | undefined): boolean {
  return a === b || a.role === "user" && b?.role === "user" && textOf(a) === textOf(b);
}

export function Sent({ added: { kept, earlier, own } }: { added: Added }): JSX.Element {
  return (
    <Labelled label="request">
      <ul class="sent">
        {kept > 0 && (
          <li class="quiet">
            {plural(kept, "message")}{" "}
            as before{own.length + earlier.length > 0 ? ", then" : ", and nothing new"}
          </li>
        )}
        {earlier.length > 0 && (
          <li class="quiet">
            {plural(earlier.length, "message")} from before this run,{" "}
            {plural(sum(earlier, ({ text }) => text.length), "character")}
          </li>
        )}
        {own.map((words, i) => (
          <li key={i}>
            <b>+ {words.role}</b> <span class="quiet">{size(bytesOf(words))}</span>{" "}
            <span class="mono">
              <Line text={words.text} width={160} />
            </span>
          </li>
        ))}
      </ul>
    </Labelled>
  );
}
