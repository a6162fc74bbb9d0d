import { pathToFileURL } from "node:url";
import * as z from "zod";
import manifest from "../../deno.json" with { type: "json" };
import { Failed } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { waitAtMost } from "../base/time.ts";
import { httpClient } from "../settings/network.ts";
import { isTimeout, refusesHandshake, tooLarge, tooSlow } from "./failures.ts";
import type { CallToolResult, Progress, Tool } from "./sdk.ts";
import { Client, ProtocolError, StreamableHTTPClientTransport } from "./sdk.ts";
import { type Link, MAX_MESSAGE_BYTES, type Server, SHUTDOWN_STEP_MS } from "./server.ts";
import { stdioLink } from "./stdio.ts";

/** Of tools, and so of the pages that list them. */
const MAX_TOOLS = 1000;
const MAX_CALL_MS = 3_600_000;
const PING_MS = 1000;

// Wider than the SDK's schemas, to which one odd tool is fatal for the whole list.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const toolSchema = z.object({
  name: z.string(),
  title: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  inputSchema: z.looseObject({}).catch({}).transform((schema) => ({ ...schema, type: "object" as const })),
  annotations: z.object({ readOnlyHint: z.boolean() }).optional().catch(undefined),
});
const onlyAsTaskSchema = z.object({ execution: z.object({ taskSupport: z.literal("required") }) });

export interface Watcher {
  signal: AbortSignal;
  onprogress(progress: Progress): void;
}

/** One session with a server, from its start to the moment that it is lost or closed. */
export class Connection {
  tools: Tool[] = [];
  readonly #client: Client;
  /** The server has said that its tools have changed since they were listed. */
  #isStale = false;
  readonly #link: ReturnType<Link>;
  #reason: unknown;
  #closed: Promise<void> | undefined;

  /** The older handshake comes first: new servers take it by default, and some old ones exit at anything else. */
  static open(server: Server, signal: AbortSignal): Promise<Connection> {
    return Connection.#open(server, "legacy", signal).catch((error) => {
      if (!refusesHandshake(error)) throw error;
      return Connection.#open(server, "auto", signal);
    });
  }

  static async #open(server: Server, mode: "legacy" | "auto", signal: AbortSignal): Promise<Connection> {
    signal.throwIfAborted();
    const connection = new Connection(server, mode);
    const timer = setTimeout(() => connection.close(tooSlow(server)), server.timeout_s * 1000);
    const giveUp = (): unknown =>
      connection.close(new Failed("TIMEOUT", "had not answered when time ran out."));
    signal.addEventListener("abort", giveUp);
    try {
      await connection.#start();
      return connection;
    } catch (error) {
      await connection.close(error);
      throw connection.#reason;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    }
  }

  private constructor(private readonly server: Server, mode: "legacy" | "auto") {
    this.#client = new Client({ name: "ivralo", version: manifest.version }, {
      capabilities: { roots: {} },
      versionNegotiation: { mode },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => this.#isStale = true } },
    });
    this.#link = (server.url ? httpLink : stdioLink)(server, (reason) => this.close(reason));
    const roots = [{ uri: pathToFileURL(server.root).href, name: basename(server.root) }];
    this.#client.setRequestHandler("roots/list", () => ({ roots }));
  }

  get isOpen(): boolean {
    return this.#reason === undefined;
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  get mayAddTools(): boolean {
    return this.#client.getServerCapabilities()?.tools?.listChanged ?? false;
  }

  /** Lists the tools again where they have changed. Where that fails, the old list stands. */
  async refresh(): Promise<void> {
    if (!this.#isStale) return;
    this.#isStale = false;
    this.tools = await this.#listTools(this.server.timeout_s * 1000).catch(() => this.tools);
  }

  async call(
    tool: Tool,
    args: Record<string, unknown>,
    { signal, onprogress }: Watcher,
  ): Promise<CallToolResult> {
    // The SDK never stops listening to a signal, and would cancel calls that ended long ago.
    const ofThisCall = new AbortController();
    const cancel = (): void => ofThisCall.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    // Over HTTP, a stream that breaks is all there is to show that the server has died.
    if (this.server.url) this.#client.onerror = () => this.#closeIfGone();
    try {
      return await this.#client.callTool({ name: tool.name, arguments: args }, {
        toolDefinition: tool,
        signal: ofThisCall.signal,
        onprogress,
        timeout: this.server.timeout_s * 1000,
        resetTimeoutOnProgress: true,
        maxTotalTimeout: MAX_CALL_MS,
      });
    } catch (error) {
      if (isTimeout(error) && !signal.aborted && isTimeout(await this.#ping())) await this.close(error);
      throw this.#reason ?? error;
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Calls that are under way fail with `reason`. */
  close(reason: unknown = new Failed("CANCELLED", "was closed.")): Promise<void> {
    this.#reason ??= reason;
    return this.#closed ??= this.#link.end().then(() => this.#client.close());
  }

  async #start(): Promise<void> {
    await this.#client.connect(this.#link.transport, { timeout: MAX_CALL_MS });
    if (this.#client.getServerCapabilities()?.tools) this.tools = await this.#listTools(MAX_CALL_MS);
  }

  /** Less those that have no name, or run only as tasks. */
  async #listTools(timeout: number): Promise<Tool[]> {
    let tools: Tool[] = [];
    for (let pages = 0, cursor: string | undefined; pages < MAX_TOOLS; pages++) {
      const page = await this.#client.request({ method: "tools/list", params: { cursor } }, pageSchema, {
        timeout,
      });
      const callable = page.tools.filter((tool) => !onlyAsTaskSchema.safeParse(tool).success);
      tools = tools.concat(callable.flatMap((tool) => toolSchema.safeParse(tool).data ?? []));
      if (tools.length > MAX_TOOLS) break;
      if (!(cursor = page.nextCursor ?? undefined)) return tools;
    }
    throw new Failed("RESOURCE_EXHAUSTED", `lists over ${MAX_TOOLS} tools, or its list has no end.`);
  }

  /** Gives the error, if any. */
  #ping(): Promise<unknown> {
    // The current revision has no ping.
    const method = this.#client.getProtocolEra() === "modern" ? "discover" : "ping";
    return this.#client[method]({ timeout: PING_MS }).then(() => undefined, (error) => error);
  }

  async #closeIfGone(): Promise<void> {
    this.#client.onerror = undefined;
    const error = await this.#ping();
    if (error && !(error instanceof ProtocolError)) {
      await this.close(new Failed("UNAVAILABLE", "dropped the connection. Check its log."));
    }
  }
}

const httpLink: Link = ({ url = "", headers }, lost) => {
  async function boundedFetch(address: string | URL, request?: RequestInit): Promise<Response> {
    const reply = await fetch(address, { ...request, client: httpClient() });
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
  return { transport, end: () => waitAtMost(SHUTDOWN_STEP_MS, transport.terminateSession()) };
};
