// What a test needs to know of a provider's format: how it replies, how it fails, and what it was sent.

/** A reply in no format. */
export interface Said {
  text?: string;
  reasoning?: string;
  /** `args` that are a string are sent as they are. */
  calls?: { name: string; args: unknown }[];
  cutOff?: boolean;
  /** `input` includes `cached`. */
  usage?: { input: number; output: number; cached?: number };
}

export type Counted = Said & Required<Pick<Said, "usage">>;

export interface Refusal {
  status: number;
  body: unknown;
  /** The provider's name for the error. */
  code: string | null;
}

/** A request's conversation, flattened. */
export type Sent =
  | ["system" | "user" | "assistant", text: string]
  | ["reasoning", block: unknown]
  | ["call", id: string, name: string, args: unknown]
  | ["result", id: string, text: string];

export interface WireFormat {
  name: string;
  path: string;
  /** The variables that point ivralo at a server. */
  env(origin: string): Record<string, string>;
  /** The `n`th reply of a server, event by event. */
  events(said: Counted, n: number): unknown[];
  respond(events: unknown[], requestId?: string): Response;
  requestIdHeader?: string;
  /** The reasoning of the `n`th reply as it has to come back. */
  reasoningBack(reasoning: string, n: number): unknown;
  /** An error after status 200, whose message is "Overloaded". */
  errorEvent: unknown;
  refusals:
    & Record<"busy" | "overflow" | "badRequest" | "badKey" | "unknownModel" | "rateLimit", Refusal>
    & { quota?: Refusal };
  // deno-lint-ignore no-explicit-any
  read(body: any): Sent[];
}

export const callId = (n: number, index: number) => `call_${n}_${index}`;
export const argumentText = (args: unknown) => typeof args === "string" ? args : JSON.stringify(args);

/** A text in the pieces in which it streams. */
export const words = (text = "") => text ? text.split(/(?<= )/) : [];
export const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

/** An event that has a `type` is named after it, as Anthropic's and the Responses API's are. */
export function eventStream(events: unknown[], headers = {}) {
  const text = events.map((event) => {
    const name = event?.type ? `event: ${event.type}\n` : "";
    return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  });
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream", ...headers } });
}

export function jsonLines(lines: unknown[]) {
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  return new Response(text, { headers: { "content-type": "application/x-ndjson" } });
}
