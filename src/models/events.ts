import { createParser } from "eventsource-parser";
import { ErrorInReply, type Wire } from "./wire.ts";

/**
 * Reads server-sent events, and hands on each one's data. A server that does not stream answers with
 * one JSON value instead, often an error, which is handed on in the same way.
 */
export function eventReader(onData: (data: string) => void): ReturnType<Wire["reader"]> {
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") throw new ErrorInReply(data);
      if (data) onData(data);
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
    if (isStream) parser.feed(text ?? "");
    else if (text !== null) whole += text;
    else if (whole.trim()) onData(whole);
  };
}
