import { sha256 } from "../record/hash.ts";
import type { Message } from "../record/message.ts";
import type { SentRequest } from "../record/model-step.ts";
import { BODY_TAIL } from "../record/request.ts";
import type { Model, Prompt } from "./model.ts";

/** One message in the provider's format. */
interface Piece {
  value: unknown;
  bytes: Uint8Array;
}

const encoder = new TextEncoder();
const COMMA = encoder.encode(",");
const TAIL = encoder.encode(BODY_TAIL);

const toPiece = (value: unknown): Piece => ({ value, bytes: encoder.encode(JSON.stringify(value)) });

function isSame(a: Piece, b: Piece | undefined): boolean {
  return a === b || a.bytes.length === b?.bytes.length && a.bytes.every((byte, i) => byte === b.bytes[i]);
}

/**
 * Builds one member's requests, one after another. Each repeats the conversation, so a message is
 * encoded once, and a request is recorded as its difference from the one before.
 */
export class RequestChain {
  readonly #encoded = new WeakMap<Message, Piece[]>();
  #previous: { run?: string; step: number; pieces: Piece[] } | undefined;
  #pieces: Piece[] = [];
  #buffer = new Uint8Array(0);

  constructor(readonly model: Model) {}

  /** Lets the first request build on one of an earlier run. */
  continueFrom(run: string, step: number, messages: unknown[]): void {
    this.#previous = { run, step, pieces: messages.map(toPiece) };
  }

  /** `body` is good until the next call. */
  async build(prompt: Prompt): Promise<{ body: Uint8Array<ArrayBuffer>; request: SentRequest }> {
    const { encoding, url } = this.model;
    const head = JSON.stringify({ ...encoding.fields(prompt), [encoding.list]: [] }).slice(
      0,
      -BODY_TAIL.length,
    );
    const pieces = this.#pieces = prompt.messages.flatMap((message) =>
      this.#encoded.getOrInsertComputed(message, () => encoding.encode(message).map(toPiece))
    );
    const previous = this.#previous;
    const firstNew = pieces.findIndex((piece, i) => !isSame(piece, previous?.pieces[i]));
    const kept = firstNew < 0 ? pieces.length : firstNew;
    const body = this.#join(encoder.encode(head), pieces);
    const request = {
      url,
      head,
      base: previous && kept > 0 ? { run: previous.run, step: previous.step, kept } : null,
      added: pieces.slice(kept).map((piece) => piece.value),
      bytes: body.length,
      sha256: await sha256(body),
    };
    return { body, request };
  }

  /** Notes the step that holds the request last built. */
  recordedAs(step: number): void {
    this.#previous = { step, pieces: this.#pieces };
  }

  #join(head: Uint8Array, pieces: Piece[]): Uint8Array<ArrayBuffer> {
    const room = pieces.reduce(
      (sum, piece) => sum + piece.bytes.length + COMMA.length,
      head.length + TAIL.length,
    );
    if (this.#buffer.length < room) this.#buffer = new Uint8Array(room * 2);
    let length = 0;
    const append = (bytes: Uint8Array): void => {
      this.#buffer.set(bytes, length);
      length += bytes.length;
    };
    append(head);
    pieces.forEach((piece, i) => {
      if (i > 0) append(COMMA);
      append(piece.bytes);
    });
    append(TAIL);
    return this.#buffer.subarray(0, length);
  }
}
