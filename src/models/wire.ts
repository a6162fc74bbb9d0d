import { randomHex } from "../record/hash.ts";
import type { Call, Reply, Usage } from "../record/model-step.ts";
import type { Encoding, Listener } from "./model.ts";

/** One provider's format. The transport does the sending, and is the same for all. */
export interface Wire extends Encoding {
  url: URL;
  headers: Record<string, string>;
  /** Gives a function that takes a reply's text piece by piece, then null at its end, and fills `draft`. */
  reader(draft: Draft): (text: string | null) => void;
}

/** An error that the provider put inside a reply with status 200. */
export class ErrorInReply extends Error {
  constructor(readonly body: string) {
    super(body);
  }
}

/** A reply while it arrives. */
export class Draft {
  readonly reply: Reply = { text: "", calls: [] };
  usage: Usage | undefined;
  /** The provider has said that the reply is whole. */
  finished = false;

  constructor(private listener: Listener) {}

  addText(text: string | null | undefined): void {
    if (!text) return;
    this.reply.text += text;
    this.listener("text", text);
  }

  addReasoning(text: string | null | undefined): void {
    if (!text) return;
    this.reply.reasoning = (this.reply.reasoning ?? "") + text;
    this.listener("reasoning", text);
  }

  addCall(fields: Omit<Call, "id">): Call {
    // Nine letters and digits, as the strictest provider (Mistral) demands.
    const call = { id: randomHex(9), ...fields };
    this.reply.calls.push(call);
    return call;
  }
}

/** A provider gets back the ids that it made, and ours for calls that it did not. */
export function wireId(call: Call, isOwn: boolean): string {
  return isOwn && call.providerId || call.id;
}

/** A call's arguments for a format that wants an object, whatever the model wrote. */
export function argumentsObject(call: Call): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(call.arguments);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : {};
  } catch {
    return {};
  }
}

/** `path` under an address that may have a path of its own, with or without a trailing slash. */
export function endpoint(address: URL, path: string): URL {
  const url = new URL(address);
  const base = url.pathname.replace(/\/+$/, "");
  url.pathname = base.endsWith(path) ? base : base + path;
  return url;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}
