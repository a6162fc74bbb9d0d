import { joinBytes } from "../bytes.ts";

/** Opens a mark. Output seldom holds it, so that looking for it is quick. */
const SEPARATOR = 0x1e;
const NOTE_LENGTH = 3;

interface MarkListener {
  output(bytes: Uint8Array): void;
  mark(note: string): void;
}

/** Splits a stream into output and marks. A mark is the separator, a random token and a short note. */
export class MarkReader {
  readonly #opening: Uint8Array;
  /** The end of the last chunk, where that may be the start of a mark. */
  #held = new Uint8Array(0);

  constructor(token: string, private readonly listener: MarkListener) {
    this.#opening = new TextEncoder().encode(String.fromCharCode(SEPARATOR) + token);
  }

  read(chunk: Uint8Array): void {
    const bytes = this.#held.length > 0 ? joinBytes([this.#held, chunk]) : chunk;
    let from = 0;
    let at = this.#nextOpening(bytes, from);
    for (let end; (end = at + this.#opening.length + NOTE_LENGTH) <= bytes.length;) {
      this.listener.output(bytes.subarray(from, at));
      this.listener.mark(String.fromCharCode(...bytes.subarray(end - NOTE_LENGTH, end)));
      from = end;
      at = this.#nextOpening(bytes, from);
    }
    this.listener.output(bytes.subarray(from, at));
    this.#held = bytes.slice(at);
  }

  /** Where a mark starts, or as much of one as `bytes` has room for. Else the end. */
  #nextOpening(bytes: Uint8Array, from: number): number {
    for (let at = bytes.indexOf(SEPARATOR, from); at >= 0; at = bytes.indexOf(SEPARATOR, at + 1)) {
      if (this.#opening.every((byte, i) => byte === (bytes[at + i] ?? byte))) return at;
    }
    return bytes.length;
  }
}
