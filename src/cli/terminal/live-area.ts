import type { Stream } from "../output.ts";

const REDRAW_MS = 80;

/** Rows at the foot of a terminal that are drawn again as things change, beneath what is printed for good. */
export class LiveArea {
  #drawn = "";
  #timer: ReturnType<typeof setInterval> | undefined;

  /** Each of `rows` must fit the terminal's width. */
  constructor(private stream: Stream, private rows: () => string[]) {}

  start(): void {
    this.#timer ??= setInterval(() => this.print([]), REDRAW_MS);
    Deno.unrefTimer(this.#timer);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.print([]);
  }

  print(lines: string[]): void {
    // The cursor cannot go back up to a row that has scrolled away.
    const rows = this.#timer === undefined
      ? []
      : this.rows().slice(-Math.max(1, Deno.consoleSize().rows - 2));
    const live = rows.map((row) => `${row}\n`).join("");
    if (lines.length === 0 && live === this.#drawn) return;
    const erase = this.#drawn && `\r\x1b[${this.#drawn.split("\n").length - 1}A\x1b[J`;
    this.stream.write(erase + lines.map((line) => `${line}\n`).join("") + live);
    this.#drawn = live;
  }
}
