import type { Bytes } from "../base/bytes.ts";
import { sleep } from "../base/time.ts";
import type { Model } from "../models/model.ts";
import { RequestChain } from "../models/request-chain.ts";
import { contextAt, conversationOf } from "../record/context.ts";
import type { Recorder } from "../record/recorder.ts";
import { requestMessages } from "../record/request.ts";
import type { MemberStep, ModelStep, ToolSpec } from "../record/schema.ts";
import { type Thread, toolsOf } from "../record/thread.ts";
import { ContextWindow } from "./window.ts";

const MAX_RETRIES = 3;
const MAX_RETRIES_AFTER_TIMEOUT = 1;
const FIRST_WAIT_MS = 500;

/** Makes the model requests of one member's task. */
export class Requester {
  readonly window: ContextWindow;
  readonly #chain: RequestChain;
  readonly #tools: ToolSpec[];

  constructor(
    private thread: Thread,
    private task: MemberStep,
    private model: Model,
    private recorder: Recorder,
  ) {
    const conversation = conversationOf(thread, task.n);
    this.#tools = toolsOf(task);
    this.window = new ContextWindow(conversation, this.#tools, model);
    this.#chain = new RequestChain(model);
    // A replay's earlier runs may be in an export alone, where history could not find them again.
    if (!conversation.lastRequest || thread.run.replayOf) return;
    const { run, step: { n, request } } = conversation.lastRequest;
    // Nor could it find another agent's, which have no request.
    if (request) this.#chain.continueFrom(run.id, n, requestMessages({ ...thread, run }, request));
  }

  /**
   * Asks the model, trying again where that may help. Every attempt is a step, and the last is returned.
   * `note` is what ivralo itself has to tell the model first.
   */
  async ask(note: string | undefined, signal: AbortSignal): Promise<ModelStep> {
    const { model, recorder } = this;
    for (let attempt = 1, timeouts = 0;; attempt++) {
      const { step, body } = await this.#begin(attempt, attempt === 1 ? note : undefined);
      const { retry, ...exchange } = await model.send(
        body,
        (type, text) => recorder.emit({ type, step, text }),
        signal,
      );
      this.#chain.bind(exchange.reply);
      if (retry?.cause === "timeout") timeouts++;
      const triesAgain = retry && attempt <= MAX_RETRIES && timeouts <= MAX_RETRIES_AFTER_TIMEOUT;
      const retryWaitMs = triesAgain ? retry.afterMs ?? backoffMs(attempt) : undefined;
      const wasUsed = exchange.usage || exchange.reply;
      const cost = wasUsed ? await model.cost(exchange.usage) : undefined;
      await recorder.end(step, { ...exchange, cost, retryWaitMs });
      if (retryWaitMs === undefined) {
        this.window.learn(step);
        return step;
      }
      await sleep(retryWaitMs, signal);
    }
  }

  async #begin(attempt: number, note?: string): Promise<{ step: ModelStep; body: Bytes }> {
    const { n: parent, member } = this.task;
    const { id: name, window } = this.model;
    let body = new Uint8Array();
    const step = await this.recorder.begin(
      "model",
      { parent, member, name, attempt, note, window },
      async (step) => {
        step.leftOut = this.window.fit(step);
        const built = await this.#chain.build({ messages: contextAt(this.thread, step), tools: this.#tools });
        [body, step.request] = [built.body, built.request];
      },
    );
    this.#chain.recordedAs(step.n);
    return { step, body };
  }
}

function backoffMs(attempt: number): number {
  return Math.round(FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 - Math.random() / 4));
}
