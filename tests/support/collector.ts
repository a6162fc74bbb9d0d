// A collector on loopback that keeps what it is sent, and a run worth sending to one.
import { calls, fails, type Received, says } from "./model.ts";
import { delegates, scriptedTeam } from "./team.ts";

export function mockCollector(answer: () => Response | Promise<Response> = () => Response.json({})) {
  const requests: { path: string; headers: Headers; body: Uint8Array }[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal },
    async (request) => {
      const [path, headers] = [new URL(request.url).pathname, new Headers(request.headers)];
      requests.push({ path, headers, body: await request.bytes() });
      return answer();
    },
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    requests,
    env: { IVRALO_OTEL_ENDPOINT: origin, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    /** Every span sent as JSON, with its attributes as plain values. */
    spans: () =>
      requests.flatMap(({ body }) => JSON.parse(new TextDecoder().decode(body)).resourceSpans ?? [])
        .flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) => spans).map((span) => ({
          ...span,
          attributes: Object.fromEntries(
            span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]),
          ),
        })),
    [Symbol.dispose]: () => stop.abort(),
  };
}

export const TEAM_FILES = { "prices.txt": "tea 12\n" };

/** The lead is rate limited once and delegates; the researcher's first read fails. */
export function eventfulTeam() {
  const slowDown = fails(429, { error: { message: "Slow down" } }, { "retry-after": "0" });
  return scriptedTeam({
    "Price the tea": [
      slowDown as (request: Received) => Response,
      delegates("researcher", "Find the price"),
      { text: "Tea costs 12.", usage: { input: 700, output: 5, cached: 600 } },
    ],
    "Find the price": [
      calls("read_file", { path: "missing.txt" }),
      calls("read_file", { path: "prices.txt" }),
      says("12"),
    ],
  });
}

export const EVENTFUL_TREE = [
  "invoke_workflow team",
  "  invoke_agent lead",
  "    chat scripted (failed)",
  "    chat scripted",
  "    execute_tool delegate",
  "      invoke_agent researcher",
  "        chat scripted",
  "        execute_tool read_file (failed)",
  "        chat scripted",
  "        execute_tool read_file",
  "        chat scripted",
  "    chat scripted",
];

export interface Node {
  id: string;
  parent?: string | null;
  name: string;
  step?: number;
  failed: boolean;
}

/** Spans as indented lines. One whose parent is missing does not appear. */
export function tree(nodes: Node[], parent?: string, indent = ""): string[] {
  return nodes.filter((node) => (node.parent || undefined) === parent)
    .sort((a, b) => Number(a.step) - Number(b.step))
    .flatMap(({ id, name, failed }) => [
      indent + name + (failed ? " (failed)" : ""),
      ...tree(nodes, id, `${indent}  `),
    ]);
}
