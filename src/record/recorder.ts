import { randomHex } from "../base/bytes.ts";
import type { Failure } from "../base/errors.ts";
import { now } from "../base/time.ts";
import type { ModelStep, Run, Step } from "./schema.ts";

/** Where a run is kept. Each promise settles once the write would outlive the process. */
export interface RunWriter {
  begin(run: Run): Promise<void>;
  step(step: Step): Promise<void>;
  end(run: Run): Promise<void>;
}

export type RunEvent =
  | { type: "run_began" | "run_ended"; run: Run }
  | { type: "step_began" | "step_ended"; step: Step }
  | { type: "text" | "reasoning"; step: ModelStep; text: string };

/** Watches a run as it goes. It hears of a step after history has it, and cannot hold the run up. */
export type Observer = (event: RunEvent) => void;

export type NewRun = Pick<Run, "session" | "follows" | "replayOf" | "prompt">;

type StepOf<Kind> = Extract<Step, { kind: Kind }>;
type NewStep<Kind> = Omit<StepOf<Kind>, "kind" | "n" | "startedAt" | "endedAt" | "failure">;

export type Outcome = { answer: string; failure: null } | { answer: null; failure: Failure };

/** The one place where a run's record is written. */
export class Recorder {
  readonly run: Run;
  #writes: Promise<void> = Promise.resolve();

  constructor(fields: NewRun, private writer: RunWriter, private observers: Observer[]) {
    this.run = {
      id: randomHex(32),
      ...fields,
      startedAt: now(),
      endedAt: null,
      status: "running",
      answer: null,
      failure: null,
      steps: [],
    };
  }

  async beginRun(): Promise<void> {
    await this.#write(() => this.writer.begin(this.run));
    this.emit({ type: "run_began", run: this.run });
  }

  /** `complete` may add to the step, once that has its place in the run and before it is stored. */
  async begin<Kind extends Step["kind"]>(
    kind: Kind,
    fields: NewStep<Kind>,
    complete?: (step: StepOf<Kind>) => Promise<void>,
  ): Promise<StepOf<Kind>> {
    const n = this.run.steps.length + 1;
    const opening = { n, kind, startedAt: now(), endedAt: null, failure: null };
    const step = { ...opening, ...fields } as unknown as StepOf<Kind>;
    this.run.steps.push(step);
    await this.#write(async () => {
      await complete?.(step);
      await this.writer.step(step);
    });
    this.emit({ type: "step_began", step });
    return step;
  }

  async end<S extends Step>(step: S, outcome: Partial<S>): Promise<void> {
    Object.assign(step, outcome, { endedAt: now() });
    await this.#write(() => this.writer.step(step));
    this.emit({ type: "step_ended", step });
  }

  async endRun(outcome: Outcome & Pick<Run, "changes">): Promise<void> {
    const { failure } = outcome;
    const status = !failure ? "ok" : failure.code === "CANCELLED" ? "cancelled" : "failed";
    Object.assign(this.run, outcome, { status, endedAt: now() });
    await this.#write(() => this.writer.end(this.run));
    this.emit({ type: "run_ended", run: this.run });
  }

  emit(event: RunEvent): void {
    for (const observer of this.observers) observer(event);
  }

  // One chain keeps the writes in order, and after one has failed so do all later ones: no member
  // can go on to run a tool that history would not show.
  #write(write: () => Promise<void>): Promise<void> {
    return this.#writes = this.#writes.then(write);
  }
}

/** A step's failure as the step above it holds it, so that it is counted once. */
export function passedOn(step: { n: number }, failure: Failure): Failure {
  return { ...failure, from: failure.from ?? step.n };
}

export const INTERRUPTED: Failure = {
  code: "INTERRUPTED",
  message: "ivralo was stopped before this ended, so the outcome is unknown.",
};

/** Marks what a dead process left open. */
export function markInterrupted(run: Run): void {
  run.status = "interrupted";
  run.failure = INTERRUPTED;
  // From the last step back, so that a step is met before the one above it.
  for (const step of run.steps.toReversed()) {
    if (step.endedAt !== null) continue;
    step.failure ??= INTERRUPTED;
    const parent = step.parent === null ? undefined : run.steps[step.parent - 1];
    if (parent?.endedAt === null) parent.failure ??= passedOn(step, step.failure);
  }
}
