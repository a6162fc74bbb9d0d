import { CANCELLED } from "../base/errors.ts";
import { untilAborted } from "../base/time.ts";
import type { Exchange, Prompt } from "../models/model.ts";
import type { RequestChain } from "../models/request-chain.ts";
import type { Recorder } from "../record/recorder.ts";
import type { MemberStep, ModelStep } from "../record/schema.ts";

const MAX_RETRIES = 3;
const MAX_RETRIES_AFTER_TIMEOUT = 1;
const FIRST_WAIT_MS = 500;

export interface Question extends Prompt, Pick<ModelStep, "note" | "leftOut"> {
  /** The step of the member who asks. */
  asker: MemberStep;
}

/** Asks a model, trying again where that may help. Every attempt is a step, and the last is returned. */
export async function ask(
  chain: RequestChain,
  question: Question,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<ModelStep> {
  const { model } = chain;
  const { asker, note, leftOut } = question;
  const retries: NonNullable<Exchange["retry"]>[] = [];
  for (;;) {
    const attempt = retries.length + 1;
    const { body, request } = await chain.build(question);
    const step = await recorder.begin("model", {
      parent: asker.n,
      member: asker.member,
      name: model.id,
      attempt,
      note: attempt === 1 ? note : undefined,
      window: model.window,
      leftOut,
      request,
    });
    chain.recordedAs(step.n);

    const { retry, ...exchange } = await model.send(
      body,
      (type, text) => recorder.tell({ type, step, text }),
      signal,
    );
    chain.bind(exchange.reply);
    if (retry) retries.push(retry);
    const timeouts = retries.filter(({ cause }) => cause === "timeout").length;
    const triesAgain = retry && retries.length <= MAX_RETRIES && timeouts <= MAX_RETRIES_AFTER_TIMEOUT;
    const retryWaitMs = triesAgain ? retry.afterMs ?? backoffMs(attempt) : undefined;
    const wasUsed = exchange.usage || exchange.reply;
    const cost = wasUsed ? await model.cost(exchange.usage) : undefined;
    await recorder.end(step, { ...exchange, cost, retryWaitMs });

    if (retryWaitMs === undefined) return step;
    await sleep(retryWaitMs, signal);
  }
}

function backoffMs(attempt: number): number {
  return Math.round(FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 - Math.random() / 4));
}

async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  await untilAborted(new Promise((resolve) => timer = setTimeout(resolve, ms)), signal);
  clearTimeout(timer);
  if (signal.aborted) throw new DOMException(CANCELLED.message, "AbortError");
}
