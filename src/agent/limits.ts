import { Failed } from "../record/failure.ts";
import type { ModelStep } from "../record/model-step.ts";

export const DEFAULT_MOST_REQUESTS = 500;

/** What a run may spend, shared by the whole team. */
export class Limits {
  #requests = 0;
  #usd = 0;

  constructor(private mostRequests: number, private mostUsd?: number) {}

  /** Counts a request that is about to be made, or throws where the run may make no more. */
  takeRequest(): void {
    if (this.#requests >= this.mostRequests) {
      throw exhausted(`The run made its ${this.mostRequests} model requests`, "--max-steps");
    }
    if (this.mostUsd !== undefined && this.#usd >= this.mostUsd) {
      throw exhausted(`The run spent $${this.#usd.toFixed(4)} of its $${this.mostUsd}`, "--max-cost");
    }
    this.#requests++;
  }

  spend({ cost }: ModelStep): void {
    if (typeof cost === "number") this.#usd += cost;
  }
}

function exhausted(what: string, flag: string): Failed {
  return new Failed("RESOURCE_EXHAUSTED", `${what}. Go on with \`ivralo run -c\`, or raise ${flag}.`);
}
