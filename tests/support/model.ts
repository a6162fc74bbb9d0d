// A scripted model on loopback. It speaks Chat Completions and Ollama's own API.

/** A reply with text, calls or both. A function gets the request, and may answer with any Response. */
export type Turn = Said | Response | ((request: Received) => Said | Response | Promise<Said | Response>);

export interface Said {
  text?: string;
  /** `args` that are a string are sent as they are. */
  calls?: { name: string; args: unknown }[];
  cutOff?: boolean;
  usage?: { input: number; output: number; cached?: number };
}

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

export function eventStream(events: unknown[], headers = {}) {
  const text = events.map((event) =>
    `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`
  );
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream", ...headers } });
}

export function jsonLines(lines: unknown[]) {
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  return new Response(text, { headers: { "content-type": "application/x-ndjson" } });
}

function chatReply({ text, calls = [], cutOff, usage }: Required<Pick<Said, "usage">> & Said, n: number) {
  const chunk = (delta: unknown, finish_reason: string | null = null) => ({
    choices: [{ index: 0, delta, finish_reason }],
  });
  return eventStream([
    ...(text ? text.split(/(?<= )/) : []).map((content) => chunk({ content })),
    ...calls.map(({ name, args }, index) => {
      const fn = { name, arguments: typeof args === "string" ? args : JSON.stringify(args) };
      return chunk({ tool_calls: [{ index, id: `call_${n}_${index}`, type: "function", function: fn }] });
    }),
    chunk({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop"),
    {
      choices: [],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
      },
    },
    "[DONE]",
  ], { "x-request-id": `req_${n}` });
}

function ollamaReply(
  { text = "", calls = [], cutOff, usage }: Required<Pick<Said, "usage">> & Said,
  n: number,
) {
  const tool_calls = calls.map(({ name, args }, index) => ({
    id: `call_${n}_${index}`,
    function: { index, name, arguments: args },
  }));
  return jsonLines([
    { message: { role: "assistant", content: text, tool_calls }, done: false },
    {
      done: true,
      done_reason: cutOff ? "length" : "stop",
      prompt_eval_count: usage.input,
      eval_count: usage.output,
    },
  ]);
}

/**
 * `script` is the replies in order, or one function that answers every request. `pages` answers other
 * paths, such as Ollama's `/api/show`. A request past the end of the script fails the test on disposal.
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
      if (path in pages) return Response.json(pages[path]);
      if (!/\/(chat|completions|responses|messages)$/.test(path)) {
        return new Response("404 page not found", {
          status: 404,
        });
      }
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
      return path === "/api/chat" ? ollamaReply(reply, n) : chatReply(reply, n);
    },
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    requests,
    /** The variables that point ivralo here, over Chat Completions or as an Ollama. */
    env: { IVRALO_MODEL: "openai/scripted", IVRALO_BASE_URL: `${origin}/v1` },
    ollamaEnv: { IVRALO_MODEL: "ollama/scripted", OLLAMA_HOST: origin },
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
