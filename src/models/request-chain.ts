import { joinBytes, sha256 } from "../base/bytes.ts";
import { Failed } from "../base/errors.ts";
import type { Message, Part } from "../record/message.ts";
import { BODY_TAIL } from "../record/request.ts";
import type { Reply, SentRequest } from "../record/schema.ts";
import type { Model, Prompt } from "./model.ts";
import { imagesOf, mix, quickHash } from "./wire.ts";

/** One message in the provider's format. */
interface Piece {
  value: unknown;
  bytes: Uint8Array;
  fingerprint?: number;
}

const encoder = new TextEncoder();
const COMMA = encoder.encode(",");
const TAIL = encoder.encode(BODY_TAIL);

const toPiece = (value: unknown): Piece => {
  const json = JSON.stringify(value);
  // A model or a tool can send half of a character, for which providers refuse the whole request.
  if (!/\\ud[89a-f]/.test(json)) return { value, bytes: encoder.encode(json) };
  const whole = JSON.parse(json, (_, each) => typeof each === "string" ? each.toWellFormed() : each);
  return { value: whole, bytes: encoder.encode(JSON.stringify(whole)) };
};

const fingerprint = (piece: Piece): number => piece.fingerprint ??= quickHash(piece.bytes);

function isSame(a: Piece, b: Piece | undefined): boolean {
  if (a === b) return true;
  return a.bytes.length === b?.bytes.length && a.bytes.every((byte, i) => byte === b.bytes[i]);
}

function withoutNative(message: Extract<Message, { role: "assistant" }>): Message {
  return { ...message, reply: { ...message.reply, native: undefined } };
}

const UNSEEN_IMAGE: Part = { type: "text", text: "[An image was left out here: you cannot be shown it.]" };

function withoutImages(message: Message): Message {
  const text = (content: Part[]): Part[] =>
    content.map((part) => part.type === "image" ? UNSEEN_IMAGE : part);
  if (message.role === "assistant") return message;
  if (message.role !== "tool") return { ...message, content: text(message.content) };
  return { ...message, results: message.results.map((each) => ({ ...each, content: text(each.content) })) };
}

/**
 * Builds one member's requests, one after another. Each repeats the conversation, so a message is
 * encoded once, and a request is recorded as its difference from the one before.
 */
export class RequestChain {
  readonly #encoded = new WeakMap<Message, Piece[]>();
  /** Replies whose reasoning was void, without it. */
  readonly #bare = new WeakMap<Message, Piece[]>();
  readonly #textOnly = new WeakMap<Message, Message>();
  /** Of the request last built. */
  #fingerprint = 0;
  #previous: { run?: string; step: number; pieces: Piece[] } | undefined;
  #pieces: Piece[] = [];

  constructor(readonly model: Model) {}

  /** Lets the first request build on one of an earlier run. */
  continueFrom(run: string, step: number, messages: unknown[]): void {
    this.#previous = { run, step, pieces: messages.map(toPiece) };
  }

  async build(prompt: Prompt): Promise<{ body: Uint8Array<ArrayBuffer>; request: SentRequest }> {
    const { encoding, url } = this.model;
    const empty = toPiece({ ...encoding.fields(prompt), [encoding.list]: [] });
    const head = JSON.stringify(empty.value).slice(0, -BODY_TAIL.length);
    const pieces = this.#pieces = this.#encode(this.#visible(prompt.messages), empty);
    const previous = this.#previous;
    const firstNew = pieces.findIndex((piece, i) => !isSame(piece, previous?.pieces[i]));
    const kept = firstNew < 0 ? pieces.length : firstNew;
    const body = joinBytes([
      encoder.encode(head),
      ...pieces.flatMap(({ bytes }, i) => i > 0 ? [COMMA, bytes] : [bytes]),
      TAIL,
    ]);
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

  /** Ties a reply's reasoning to the request last built, where the provider does. */
  bind(reply: Reply | undefined): void {
    if (reply?.native && this.model.encoding.bindsReasoning) reply.boundTo = this.#fingerprint;
  }

  /** A model that cannot see is told of each image. A question about one is not put to it at all. */
  #visible(messages: Prompt["messages"]): Prompt["messages"] {
    if (!this.model.encoding.refused?.has("images")) return messages;
    const last = messages.at(-1);
    if (last?.role === "user" && imagesOf(last.content).length > 0) {
      const message =
        `${this.model.id} cannot see this image. Choose a model that can, or leave the image out.`;
      throw new Failed("INVALID_ARGUMENT", message);
    }
    return messages.map((message) => this.#textOnly.getOrInsertComputed(message, withoutImages));
  }

  #encode(messages: Prompt["messages"], head: Piece): Piece[] {
    const { encode, filler, bindsReasoning } = this.model.encoding;
    this.#fingerprint = bindsReasoning ? fingerprint(head) : 0;
    return messages.flatMap((message, i) => {
      const isVoid = message.role === "assistant" && bindsReasoning &&
        message.reply.boundTo !== this.#fingerprint;
      const pieces = isVoid
        ? this.#bare.getOrInsertComputed(message, () => encode(withoutNative(message)).map(toPiece))
        : this.#encoded.getOrInsertComputed(message, () => encode(message).map(toPiece));
      if (bindsReasoning) this.#fingerprint = pieces.map(fingerprint).reduce(mix, this.#fingerprint);
      const isOutOfTurn = message.role === "user" && /user|tool/.test(messages[i - 1]?.role ?? "");
      return filler && isOutOfTurn ? [toPiece(filler), ...pieces] : pieces;
    });
  }
}
