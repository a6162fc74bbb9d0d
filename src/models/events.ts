import { createParser } from "eventsource-parser";
import { ErrorInReply, type Reader } from "./wire.ts";

/**
 * Reads server-sent events, and hands on each one's data, parsed. A server that does not
 * stream answers with one JSON value instead, often an error, which is handed on in the same way.
 */
export function eventReader<Event>(onEvent: (event: Event) => void): Reader {
  function onData(data: string): void {
    if (!data.trim() || data.trim() === "[DONE]") return;
    const event = [JSON.parse(data)].flat()[0] ?? {};
    if (event.error || event.type === "error" || event.object === "error") throw new ErrorInReply(data);
    onEvent(event);
  }

  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") throw new ErrorInReply(data);
      onData(data);
    },
    onError({ field, value }) {
      // Older llama.cpp servers send an error as a field of this name.
      if (field === "error") throw new ErrorInReply(value ?? "");
    },
  });
  let isStream: boolean | undefined;
  let whole = "";
  return (text) => {
    if (text?.trim()) isStream ??= !/^\s*[[{]/.test(text);
    // The last event may lack the blank line that ends it.
    if (isStream) parser.feed(text ?? "\n\n");
    else if (text !== null) whole += text;
    else onData(whole);
  };
}
