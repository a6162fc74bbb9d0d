import { failureOf } from "../base/errors.ts";
import { waitAtMost } from "../base/time.ts";
import type { Observer } from "../record/recorder.ts";
import { type Redactor, redactor } from "../record/redact.ts";
import type { Run, Step } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import type { Settings } from "../settings/settings.ts";
import { shortId } from "../views/format.ts";
import { type Collector, openCollector } from "./collector.ts";
import { type Destination, destinationOf } from "./destination.ts";
import { type SpanData, stepSpan, teamSpan } from "./spans.ts";

/** With every attribute bounded, this keeps a request under the 20 MiB that collectors take. */
const SPANS_PER_REQUEST = 32;

type Part = Step | "team";

/** Sends one run's spans in the background, one request at a time. What comes meanwhile goes in the next. */
export class SpanSender {
  /** The first thing that went wrong. */
  problem: string | undefined;
  readonly #waiting: Part[] = [];
  /** The redacted copy of the run so far, from which a request's messages are read. */
  #thread: Thread | undefined;
  readonly #earlier: Run[];
  #sending: Promise<void> | undefined;

  constructor(
    private collector: Collector,
    private redact: Redactor,
    earlier: Run[],
    private parent?: Destination["parent"],
  ) {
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
    const copied = this.#thread?.run.steps ?? [];
    const due = new Set([...run.steps.slice(copied.length), ...parts.filter((part) => part !== "team")]);
    const copy = this.redact({ ...run, steps: [...due] });
    for (const step of copy.steps) copied[step.n - 1] = step;
    const thread = this.#thread ??= { run: copy, earlier: this.#earlier };
    thread.run = { ...copy, steps: copied };
    for (let start = 0; start < parts.length; start += SPANS_PER_REQUEST) {
      const spans = parts.slice(start, start + SPANS_PER_REQUEST)
        .map((part) =>
          part === "team" ? teamSpan(thread.run) : stepSpan(thread, thread.run.steps[part.n - 1]!)
        );
      await this.collector.send(spans.map((span) => this.#underParent(span)));
    }
  }

  #underParent(span: SpanData): SpanData {
    const { parent } = this;
    return parent ? { ...span, traceId: parent.traceId, parentId: span.parentId ?? parent.spanId } : span;
  }
}

/** With the time that the SDK takes to load, a dead collector costs a run less than a second. */
const LAST_WAIT_MS = 700;

export interface Tracing extends AsyncDisposable {
  observer: Observer;
}

/** Sends each step's span as the step ends. Disposing of it waits briefly for the rest. */
export async function traceLive(
  { variables, secrets }: Settings,
  earlier: Run[],
  warn: (text: string) => void,
): Promise<Tracing | undefined> {
  const destination = destinationOf(variables);
  if (!destination || destination.parent?.isSampled === false) return undefined;
  const sender = new SpanSender(
    await openCollector(destination),
    redactor(secrets),
    earlier,
    destination.parent,
  );
  let run: Run;
  return {
    observer(event) {
      if (event.type === "run_began") run = event.run;
      if (event.type === "step_ended") sender.add(run, [event.step]);
      if (event.type === "run_ended") sender.add(run, ["team"]);
    },
    async [Symbol.asyncDispose]() {
      const isLate = !await waitAtMost(LAST_WAIT_MS, sender.finish());
      const problem = sender.problem ?? (isLate && `The collector at ${destination.place} is down or slow.`);
      if (problem) {
        warn(`${problem} \`ivralo trace ${shortId(run.id)} --otel\` sends this run's spans again.`);
      }
    },
  };
}
