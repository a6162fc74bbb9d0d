import { modelSteps } from "../record/request.ts";
import type { ModelStep, Run } from "../record/schema.ts";
import { type MessageWords, messageWords } from "./message-words.ts";

/** What one request added to the one before. */
export interface Added {
  /** The messages that come from earlier runs, of which a run's own page tells only the size. */
  earlier: { messages: number; bytes: number };
  own: MessageWords[];
}

/**
 * A request is recorded as its difference from the one before, but after a change of model or a
 * shortening that difference holds turns of earlier runs. They are whatever precedes the run's task.
 */
export function addedMessages(run: Run): Map<ModelStep, Added> {
  const taskPlaces = new Map<number, number>();
  return new Map(
    modelSteps(run).map((step) => {
      const { base, added } = step.request;
      const kept = base?.kept ?? 0;
      const messages = added.map(messageWords);
      const hasEarlierTurns = step.parent === 1 && (run.follows ?? run.replayOf) !== null;
      const known = !hasEarlierTurns ? 0 : base && !base.run ? taskPlaces.get(base.step) : undefined;
      const taskPlace = known !== undefined && known <= kept
        ? known
        : kept + placeOfTask(messages, run.prompt);
      taskPlaces.set(step.n, taskPlace);
      const earlier = messages.splice(0, Math.max(0, taskPlace - kept));
      const bytes = earlier.reduce((sum, message) => sum + message.bytes, 0);
      return [step, { earlier: { messages: earlier.length, bytes }, own: messages }];
    }),
  );
}

/** Where the task cannot be found, no message is known to be the run's own. */
function placeOfTask(messages: MessageWords[], task: string): number {
  const place = messages.findLastIndex(({ role, text }) => role === "user" && text === task);
  return place < 0 ? messages.length : place;
}
