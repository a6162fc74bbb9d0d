import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { joinBytes } from "../base/bytes.ts";
import { gapOf } from "../base/secrets.ts";
import type { CommandResult } from "./shell.ts";

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;

/** Output of any size in bounded memory: all of it up to a limit, and past that its head and tail. */
export class KeptOutput {
  #bytes = new Uint8Array(0);
  #size = 0;
  readonly #half: number;

  constructor(limit = MAX_OUTPUT_BYTES) {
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
    }
  }

  get #position(): number {
    return this.#size < this.#half ? this.#size : this.#half + this.#size % this.#half;
  }

  result(): Pick<CommandResult, "output" | "outputBytes"> {
    const [bytes, half] = [this.#bytes, this.#half];
    if (this.#size <= 2 * half) return { output: legacyHookDecode(bytes.subarray(0, this.#size)) };
    const tail = joinBytes([bytes.subarray(this.#position), bytes.subarray(half, this.#position)]);
    const gap = gapOf(this.#size - 2 * half);
    return {
      output: legacyHookDecode(bytes.subarray(0, half)) + gap + legacyHookDecode(tail),
      outputBytes: this.#size,
    };
  }
}
