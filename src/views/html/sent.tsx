// What each request added to the one before. A message is whole in the step that it came from.
import type { JSX } from "preact";
import { contextAt } from "../../record/context.ts";
import { type Message, sum, textOf } from "../../record/message.ts";
import type { ModelStep } from "../../record/schema.ts";
import { modelSteps, type Thread } from "../../record/thread.ts";
import { plural, size } from "../format.ts";
import { bytesOf, type MessageWords, messageWords } from "../words.ts";
import { Labelled, Line } from "./text.tsx";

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
