import { chatEncoding } from "../models/chat.ts";
import type { Exchange, Model } from "../models/model.ts";

/** A model that gives these exchanges in order, whatever it is asked. */
export function recordedModel(id: string, exchanges: Exchange[]): Model {
  const left = [...exchanges];
  return {
    id,
    url: "recording",
    window: undefined,
    encoding: chatEncoding({ id, name: id }),
    send: () =>
      Promise.resolve(
        left.shift() ?? { failure: { code: "NOT_RECORDED", message: "The recording has no further reply." } },
      ),
    cost: () => Promise.resolve(0),
  };
}
