// A scripted model on loopback. It answers in the format of whichever path it is asked at.
import { chat } from "./wires/chat.ts";
import { messages } from "./wires/messages.ts";
import { ollama } from "./wires/ollama.ts";
import { responses } from "./wires/responses.ts";
import type { Said } from "./wires/wire.ts";

export { eventStream, jsonLines, type Said } from "./wires/wire.ts";

export const WIRES = [ollama, chat, responses, messages];

/** A reply with text, calls or both. A function gets the request, and may answer with any Response. */
export type Turn = Said | Response | ((request: Received) => Said | Response | Promise<Said | Response>);

export interface Received {
  path: string;
  headers: Headers;
  raw: Uint8Array;
  // deno-lint-ignore no-explicit-any
  body: any;
}

export const says = (text: string): Said => ({ text });
export const calls = (name: string, args: unknown = {}): Said => ({ calls: [{ name, args }] });
export const together = (...turns: Said[]): Said => ({ calls: turns.flatMap((turn) => turn.calls ?? []) });

export const fails = (status: number, body: unknown, headers = {}): Turn => () =>
  Response.json(body, { status, headers });

/**
 * `script` is the replies in order, or one function that answers every request. `pages` answers other
 * paths, such as Ollama's `/api/show`, with JSON or by a function.
 * A request past the end of the script fails the test on disposal.
 */
export function scriptedModel(
  script: Turn[] | Extract<Turn, (...args: never) => unknown>,
  pages: Record<string, unknown> = {},
) {
  const requests: Received[] = [];
  let unscripted = 0;
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal },
    async (request) => {
      const path = new URL(request.url).pathname;
      const page = pages[path];
      if (page) return typeof page === "function" ? page(request) : Response.json(page);
      const wire = WIRES.find((each) => each.path === path);
      if (!wire) return new Response("404 page not found", { status: 404 });
      const raw = await request.bytes();
      const received = {
        path,
        headers: new Headers(request.headers),
        raw,
        body: JSON.parse(new TextDecoder().decode(raw)),
      };
      const n = requests.push(received);
      const turn = Array.isArray(script) ? script[n - 1] : script;
      if (!turn) {
        unscripted++;
        return Response.json({ error: { message: "unscripted request" } }, { status: 400 });
      }
      const said = typeof turn === "function" ? await turn(received) : turn;
      if (said instanceof Response) return said;
      const reply = { usage: { input: Math.ceil(raw.length / 4), output: 10 }, ...said };
      return wire.respond(wire.events(reply, n), `req_${n}`);
    },
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    requests,
    /** The variables that point ivralo here, over Chat Completions or as an Ollama. */
    env: chat.env(origin),
    ollamaEnv: ollama.env(origin),
    /** Every tool result in the last request. */
    toolResults: (): string[] =>
      requests.at(-1)!.body.messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
      if (unscripted > 0) throw new Error(`${unscripted} unscripted request(s)`);
    },
  };
}

/** An address on loopback at which nothing listens. */
export function deadAddress() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return `http://127.0.0.1:${listener.addr.port}`;
}

/** The model requests of a run, from its `--json`. */
export const modelSteps = (run) => run.steps.filter(({ kind }) => kind === "model");
