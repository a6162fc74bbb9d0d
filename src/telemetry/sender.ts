import { failureOf } from "../record/failure.ts";
import type { Redactor } from "../record/redact.ts";
import type { Run, Step } from "../record/run.ts";
import type { Collector } from "./collector.ts";
import { stepSpan, teamSpan } from "./spans.ts";

/** With every attribute bounded, this keeps a request under the 20 MiB that collectors take. */
const SPANS_PER_REQUEST = 32;

type Part = Step | "team";

/** Sends one run's spans in the background, one request at a time. What comes meanwhile goes in the next. */
export class SpanSender {
  /** The first thing that went wrong. */
  problem: string | undefined;
  readonly #waiting: Part[] = [];
  /** Redacted and in their places, since a request is rebuilt from those before it. */
  readonly #steps: Step[] = [];
  readonly #earlier: Run[];
  #sending: Promise<void> | undefined;

  constructor(private collector: Collector, private redact: Redactor, earlier: Run[]) {
    this.#earlier = earlier.map(redact);
  }

  add(run: Run, parts: Part[]): void {
    for (const part of parts) this.#waiting.push(part);
    this.#sending ??= this.#sendWaiting(run);
  }

  /** Settles once nothing is waiting. */
  async finish(): Promise<void> {
    await this.#sending;
  }

  async #sendWaiting(run: Run): Promise<void> {
    do {
      await this.#send(run, this.#waiting.splice(0)).catch((error) =>
        this.problem ??= failureOf(error).message
      );
    } while (this.#waiting.length > 0);
    this.#sending = undefined;
  }

  async #send(run: Run, parts: Part[]): Promise<void> {
    const { steps, ...fields } = this.redact({
      ...run,
      steps: parts.filter((part) => part !== "team"),
    });
    for (const step of steps) this.#steps[step.n - 1] = step;
    const thread = { run: { ...fields, steps: this.#steps }, earlier: this.#earlier };
    for (let start = 0; start < parts.length; start += SPANS_PER_REQUEST) {
      const spans = parts.slice(start, start + SPANS_PER_REQUEST)
        .map((part) => part === "team" ? teamSpan(thread.run) : stepSpan(thread, this.#steps[part.n - 1]!));
      await this.collector.send(spans);
    }
  }
}
