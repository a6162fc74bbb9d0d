import { chatEncoding } from "../models/chat.ts";
import type { Model } from "../models/model.ts";
import type { ModelStep } from "../record/model-step.ts";
import { RECORDING_URL } from "../record/request.ts";

export type RecordedReply = Pick<
  ModelStep,
  "window" | "response" | "reply" | "usage" | "failure" | "overflow" | "retryWaitMs"
>;

const NO_REPLY = { code: "NOT_RECORDED", message: "The record has no further reply of the model." } as const;

/** A model that takes its replies from the front of a list, whatever it is asked. It costs nothing. */
export function recordedModel(id: string, replies: RecordedReply[]): Model {
  return {
    id,
    url: RECORDING_URL,
    window: replies[0]?.window,
    encoding: chatEncoding({ id, name: id }),
    send() {
      const { response, reply, usage, failure, overflow, retryWaitMs } = replies.shift() ??
        { failure: NO_REPLY };
      const retry = retryWaitMs === undefined ? undefined : { cause: "transient", afterMs: 0 } as const;
      return Promise.resolve({ response, reply, usage, failure, overflow, retry });
    },
    cost: () => Promise.resolve(0),
  };
}
