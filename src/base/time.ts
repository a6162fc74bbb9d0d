// Clocks, timers and waits.

/**
 * A timer that can be set again. Those that every run needs are alarms, because the first `setTimeout`
 * loads Node's timers, which takes several milliseconds.
 */
export class Alarm {
  #signal: AbortSignal | undefined;
  #wakesAt = Infinity;
  #dueAt = Infinity;

  constructor(ms: number, private ring: () => void) {
    this.set(ms);
  }

  /** Putting it off starts no new timer, so that may be done for each piece of a stream. */
  set(ms: number): void {
    this.#dueAt = performance.now() + ms;
    if (this.#dueAt >= this.#wakesAt) return;
    this.stop();
    this.#wakesAt = this.#dueAt;
    this.#signal = AbortSignal.timeout(Math.max(0, Math.ceil(ms)));
    this.#signal.addEventListener("abort", this.#wake);
  }

  stop(): void {
    this.#signal?.removeEventListener("abort", this.#wake);
    this.#wakesAt = Infinity;
  }

  readonly #wake = (): void => {
    const wasPutOff = this.#dueAt > this.#wakesAt;
    this.stop();
    if (wasPutOff) this.set(this.#dueAt - performance.now());
    else this.ring();
  };
}

/** Waits for work that need not succeed, but no longer than `ms`. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const { promise: timeIsUp, resolve } = Promise.withResolvers();
  const timer = setTimeout(resolve, ms);
  await Promise.race([Promise.allSettled([work]), timeIsUp]);
  clearTimeout(timer);
}

/** Waits for a promise, or for the signal if that comes first. */
export async function untilAborted(promise: Promise<unknown>, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const { promise: aborted, resolve } = Promise.withResolvers();
  signal.addEventListener("abort", resolve);
  await Promise.race([promise, aborted]).finally(() => signal.removeEventListener("abort", resolve));
}

const SLICE_MS = 40;
const REPORT_EVERY_MS = 2000;

/** Whoever waits for some long work. */
interface Watcher {
  signal: AbortSignal;
  progress(text: string): void;
}

/** Long work awaits this between its steps, saying what it is doing. It throws once the work is cancelled. */
export type Yield = (doing: string) => Promise<void>;

/** Files are read synchronously, for speed, so the rest of the program and Ctrl-C must be given their turns. */
export function yieldPeriodically({ signal, progress }: Watcher): Yield {
  let [pausedAt, reportedAt] = [performance.now(), performance.now()];
  return async (doing) => {
    if (performance.now() - pausedAt < SLICE_MS) return;
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    pausedAt = performance.now();
    if (pausedAt - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = pausedAt;
    progress(doing);
  };
}
