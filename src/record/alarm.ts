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
