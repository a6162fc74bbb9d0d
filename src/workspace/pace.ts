const SLICE_MS = 40;
const REPORT_EVERY_MS = 2000;

/** Whoever waits for some long work. */
interface Watcher {
  signal: AbortSignal;
  progress(text: string): void;
}

/** Long work awaits this between its steps, saying what it is doing. It throws once the work is cancelled. */
export type Pace = (doing: string) => Promise<void>;

/** Files are read synchronously, for speed, so the rest of the program and Ctrl-C must be given their turns. */
export function pacer({ signal, progress }: Watcher): Pace {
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
