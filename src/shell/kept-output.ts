import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { joinBytes } from "../base/bytes.ts";
import { gapOf } from "../base/secrets.ts";
import { Timeout } from "../base/time.ts";
import type { CommandOptions, CommandResult } from "./shell.ts";

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
const MAX_OPEN_LINE_BYTES = 64 * 1024;
const LIVE_BYTES = 8192;
const LIVE_EVERY_MS = 100;

/** Output of any size in bounded memory: all of it up to a limit, and past that its head and tail. */
export class KeptOutput {
  #bytes = new Uint8Array(0);
  #size = 0;
  readonly #half: number;
  #nextReport: Timeout | undefined;

  constructor(limit = MAX_OUTPUT_BYTES, private onOutput?: CommandOptions["onOutput"]) {
    this.#half = Math.floor(limit / 2);
  }

  /** The first half of the room is filled once. The second is written round and round. */
  add(chunk: Uint8Array): void {
    const limit = 2 * this.#half;
    const needed = Math.min(limit, this.#size + chunk.length);
    if (needed > this.#bytes.length) {
      const grown = new Uint8Array(Math.min(limit, 2 * needed));
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    while (chunk.length > 0) {
      const at = this.#position;
      const piece = chunk.subarray(0, limit - at);
      this.#bytes.set(piece, at);
      this.#size += piece.length;
      chunk = chunk.subarray(piece.length);
      if (this.onOutput) this.#nextReport ??= new Timeout(LIVE_EVERY_MS, () => this.#report());
    }
  }

  get #position(): number {
    return this.#size < this.#half ? this.#size : this.#half + this.#size % this.#half;
  }

  result(): Pick<CommandResult, "output" | "outputBytes"> {
    this.#nextReport?.stop();
    const [bytes, half] = [this.#bytes, this.#half];
    if (this.#size <= 2 * half) return { output: legacyHookDecode(bytes.subarray(0, this.#size)) };
    // A character that a cut has split decodes as U+FFFD, once at an end and up to three times at a start.
    const head = legacyHookDecode(bytes.subarray(0, half)).replace(/\ufffd$/, "");
    const tail = legacyHookDecode(this.#last(half)).replace(/^\ufffd{1,3}/, "");
    return { output: head + gapOf(this.#size - 2 * half) + tail, outputBytes: this.#size };
  }

  #last(length: number): Uint8Array {
    const [bytes, half, at] = [this.#bytes, this.#half, this.#position];
    if (this.#size < 2 * half) return bytes.subarray(Math.max(0, this.#size - length), this.#size);
    return joinBytes([bytes.subarray(at), bytes.subarray(half, at)]).subarray(-length);
  }

  /** Whole lines alone, since a part of a secret would not be masked. */
  #report(): void {
    this.#nextReport = undefined;
    const text = legacyHookDecode(this.#last(LIVE_BYTES));
    const start = this.#size > LIVE_BYTES ? text.search(/[\r\n]|$/) + 1 : 0;
    const lines = text.slice(start, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1);
    if (lines) this.onOutput?.(lines);
  }
}

/** A background command's output that has not been read yet. */
export class UnreadOutput {
  #kept = new KeptOutput();
  /** Held back, since a part of a secret would not be masked. */
  #openLine: Uint8Array = new Uint8Array(0);

  add(chunk: Uint8Array): void {
    const bytes = joinBytes([this.#openLine, chunk]);
    const lineStart = Math.max(bytes.lastIndexOf(0x0a), bytes.lastIndexOf(0x0d)) + 1;
    const cut = bytes.length - lineStart > MAX_OPEN_LINE_BYTES ? bytes.length : lineStart;
    this.#kept.add(bytes.subarray(0, cut));
    this.#openLine = bytes.slice(cut);
  }

  /** Whole lines, unless the command `hasEnded`. */
  take(hasEnded: boolean): Pick<CommandResult, "output" | "outputBytes"> {
    const kept = this.#kept;
    this.#kept = new KeptOutput();
    if (hasEnded) {
      kept.add(this.#openLine);
      this.#openLine = new Uint8Array(0);
    }
    return kept.result();
  }
}
