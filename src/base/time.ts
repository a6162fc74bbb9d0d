// Clocks, timers and waits.

let clockOffset = -Infinity;

/** Milliseconds since 1970. It follows the system's clock forward, as after sleep, but never back. */
export function now(): number {
  const uptime = performance.now();
  clockOffset = Math.max(clockOffset, Date.now() - uptime);
  return Math.round(uptime + clockOffset);
}

const TICK_MS = 500;

/**
 * A timeout that can be set again, and that stands still while the process is suspended: after Ctrl-Z, what
 * came in meanwhile must be read before anything is called late.
 */
export class Timeout {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, private onTimeout: () => void) {
    this.set(ms);
  }

  set(ms: number): void {
    this.stop();
    const [tickMs, start] = [Math.min(TICK_MS, ms), performance.now()];
    this.#timer = setTimeout(() => {
      const tookMs = performance.now() - start;
      const wasSuspended = tookMs > tickMs + TICK_MS / 2;
      if (wasSuspended || tookMs < ms) this.set(wasSuspended ? ms : ms - tookMs);
      else this.onTimeout();
    }, tickMs);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}

/** Rejects once `signal` aborts. */
export async function sleep(ms: number, signal = new AbortController().signal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  await untilAborted(new Promise((resolve) => timer = setTimeout(resolve, ms)), signal);
  clearTimeout(timer);
  signal.throwIfAborted();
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
    await sleep(0, signal);
    pausedAt = performance.now();
    if (pausedAt - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = pausedAt;
    progress(doing);
  };
}

/** Waits for a promise, or gives undefined if the signal comes first. */
export async function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  const aborted = Promise.withResolvers<undefined>();
  const onAbort = (): void => aborted.resolve(undefined);
  signal.addEventListener("abort", onAbort);
  return await Promise.race([promise, aborted.promise]).finally(() =>
    signal.removeEventListener("abort", onAbort)
  );
}

/** Waits for work that need not succeed, but no longer than `ms`. False where the time ran out. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<boolean> {
  const { promise: timeIsUp, resolve } = Promise.withResolvers<false>();
  const timer = setTimeout(resolve, ms, false);
  return await Promise.race([Promise.allSettled([work]).then(() => true), timeIsUp]).finally(() =>
    clearTimeout(timer)
  );
}
