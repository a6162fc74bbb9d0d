import { waitAtMost } from "../base/time.ts";
import { tooLarge } from "./failures.ts";
import { StreamableHTTPClientTransport } from "./sdk.ts";
import { type Link, MAX_MESSAGE_BYTES, MOMENT_MS } from "./server.ts";

export const httpLink: Link = ({ url = "", headers }, lost) => {
  async function boundedFetch(address: string | URL, request?: RequestInit): Promise<Response> {
    const reply = await fetch(address, request);
    // The stream that a GET opens lasts as long as the session.
    if (!reply.body || request?.method !== "POST") return reply;
    let size = 0;
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, rest) =>
        (size += chunk.length) > MAX_MESSAGE_BYTES ? lost(tooLarge()) : rest.enqueue(chunk),
    });
    return new Response(reply.body.pipeThrough(counted), reply);
  }
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: boundedFetch,
  });
  return { transport, end: () => waitAtMost(MOMENT_MS, transport.terminateSession()) };
};
