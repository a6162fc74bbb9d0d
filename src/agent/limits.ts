import type { Failure } from "../base/errors.ts";
import type { Model } from "../models/model.ts";
import { passedOn } from "../record/recorder.ts";
import type { MemberStep } from "../record/schema.ts";

const DEFAULT_MAX_REQUESTS = 500;

/** What a run may spend, shared by the whole team. */
export interface Limits {
  /** Counts a request that a member is about to make, or says why it may make no more. */
  takeRequest(asker: MemberStep): Failure | undefined;
  /** The same model, with its retries and its cost counted too. */
  meter(model: Model): Model;
}

export function limits(maxRequests = DEFAULT_MAX_REQUESTS, maxUsd = Infinity): Limits {
  let requests = 0;
  let usd = 0;
  let firstStopped: MemberStep | undefined;

  function take(): Failure | undefined {
    if (requests >= maxRequests) return exhausted(`made its ${maxRequests} model requests`, "--max-steps");
    if (usd >= maxUsd) return exhausted(`spent $${usd.toFixed(4)} of its $${maxUsd}`, "--max-cost");
    requests++;
  }

  return {
    takeRequest(asker) {
      const failure = take();
      if (!failure) return undefined;
      // It stops every member, but is one failure.
      if (firstStopped) return passedOn(firstStopped, failure);
      firstStopped = asker;
      return failure;
    },
    meter: (model) => ({
      ...model,
      async send(...request) {
        const exchange = await model.send(...request);
        return exchange.retry && take() ? { ...exchange, retry: undefined } : exchange;
      },
      async cost(...used) {
        const cost = await model.cost(...used);
        if (typeof cost === "number") usd += cost;
        return cost;
      },
    }),
  };
}

function exhausted(what: string, flag: string): Failure {
  return {
    code: "RESOURCE_EXHAUSTED",
    message: `The run ${what}. Go on with \`ivralo run -c\`, or raise ${flag}.`,
  };
}
