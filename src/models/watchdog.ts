import { Alarm } from "../record/alarm.ts";

/** Some servers send only keep-alives while their model thinks, so those count, but for this many silences. */
const MOST_IDLE_SILENCES = 5;
/** After a whole reply only its usage may still come. */
const LINGER_MS = 3000;

/** Aborts a request that has gone silent, or that the user has cancelled. */
export class Watchdog {
  readonly #stop = new AbortController();
  readonly #abort = (): void => this.#stop.abort();
  readonly signal = this.#stop.signal;
  readonly #alarm: Alarm;
  #written = 0;
  #wroteAt = performance.now();

  constructor(private silenceMs: number, private cancel: AbortSignal) {
    this.#alarm = new Alarm(silenceMs, this.#abort);
    cancel.addEventListener("abort", this.#abort);
    if (cancel.aborted) this.#abort();
  }

  /** Notes that bytes came, after which the model has `written` so much in all. */
  heard(written: number, isWhole: boolean): void {
    const now = performance.now();
    if (written > this.#written) [this.#written, this.#wroteAt] = [written, now];
    const patience = isWhole ? Math.min(LINGER_MS, this.silenceMs) : this.silenceMs;
    const left = Math.min(patience, this.#wroteAt + MOST_IDLE_SILENCES * this.silenceMs - now);
    if (left > 0) this.#alarm.set(left);
    else this.#abort();
  }

  [Symbol.dispose](): void {
    this.#alarm.stop();
    this.cancel.removeEventListener("abort", this.#abort);
  }
}
