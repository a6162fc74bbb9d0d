import type { Message } from "../record/message.ts";
import type { ModelStep, ToolSpec, Usage } from "../record/schema.ts";
import type { Extra } from "./extras.ts";

export interface Prompt {
  /** The system message, then the conversation. */
  messages: readonly Message[];
  tools: ToolSpec[];
}

/** Hears a reply as it arrives. */
export type Listener = (type: "text" | "reasoning", text: string) => void;

/** What came of sending a request once. */
export interface Exchange extends Pick<ModelStep, "response" | "reply" | "usage" | "failure" | "overflow"> {
  /** Set where trying again may help. `afterMs` is the wait that the server asked for. */
  retry?: { cause: "transient" | "timeout"; afterMs?: number };
}

/** How a conversation becomes a request's body. */
export interface Encoding {
  /** The body's fields but for the messages, which follow them under the name `list`. */
  fields(prompt: Prompt): object;
  list: string;
  /** One message of ours as any number of the provider's. */
  encode(message: Message): unknown[];
  /** Goes before a user message that follows tool results or another one, where that is not allowed. */
  filler?: unknown;
  /** The provider refuses its reasoning back once anything before it in the request has changed. */
  bindsReasoning?: boolean;
  /** What to leave out of requests. It grows as the server refuses things. */
  refused?: Set<Extra>;
}

/** A model that is ready to be asked: a live one, or a recording. */
export interface Model {
  /** `PROVIDER/NAME`. */
  id: string;
  /** For the record, so without credentials. */
  url: string;
  /** In tokens, where it is known. */
  window: number | undefined;
  encoding: Encoding;
  send(body: Uint8Array<ArrayBuffer>, listener: Listener, signal: AbortSignal): Promise<Exchange>;
  cost(usage: Usage | undefined): Promise<ModelStep["cost"]>;
}
