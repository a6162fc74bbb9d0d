import { pathToFileURL } from "node:url";
import manifest from "../../deno.json" with { type: "json" };
import { Failed } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { waitAtMost } from "../base/time.ts";
import { isTimeout, tooLarge, tooSlow } from "./failures.ts";
import type { CallToolRequest, CallToolResult, Progress, Tool } from "./sdk.ts";
import {
  CallToolResultSchema,
  Client,
  ListRootsRequestSchema,
  ListToolsResultSchema,
  McpError,
  StreamableHTTPClientTransport,
} from "./sdk.ts";
import { type Link, MAX_MESSAGE_BYTES, type Server, SHUTDOWN_STEP_MS } from "./server.ts";
import { stdioLink } from "./stdio.ts";

/** Of tools, and so of the pages that list them. */
const MAX_TOOLS = 1000;
const MAX_CALL_MS = 3_600_000;
const PING_MS = 1000;

export interface Watcher {
  signal: AbortSignal;
  onprogress(progress: Progress): void;
}

/** One session with a server, from its start to the moment that it is lost or closed. */
export class Connection {
  tools: Tool[] = [];
  readonly #client = new Client({ name: "ivralo", version: manifest.version }, {
    capabilities: { roots: {} },
  });
  readonly #link: ReturnType<Link>;
  #reason: unknown;
  #closed: Promise<void> | undefined;

  static async open(server: Server, signal: AbortSignal): Promise<Connection> {
    signal.throwIfAborted();
    const connection = new Connection(server);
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

  private constructor(private readonly server: Server) {
    this.#link = (server.url ? httpLink : stdioLink)(server, (reason) => this.close(reason));
    const roots = [{ uri: pathToFileURL(server.root).href, name: basename(server.root) }];
    this.#client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  }

  get isOpen(): boolean {
    return this.#reason === undefined;
  }

  async call(params: CallToolRequest["params"], { signal, onprogress }: Watcher): Promise<CallToolResult> {
    // The SDK never stops listening to a signal, and would cancel calls that ended long ago.
    const ofThisCall = new AbortController();
    const cancel = (): void => ofThisCall.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    // Over HTTP, a stream that breaks is all there is to show that the server has died.
    if (this.server.url) this.#client.onerror = () => this.#closeIfGone();
    try {
      return await this.#client.request({ method: "tools/call", params }, CallToolResultSchema, {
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

  // Not the SDK's `listTools`, to which one output schema that it cannot compile is fatal for all tools.
  async #start(): Promise<void> {
    const untimed = { timeout: MAX_CALL_MS };
    await this.#client.connect(this.#link.transport, untimed);
    if (!this.#client.getServerCapabilities()?.tools) return;
    for (let pages = 0, cursor: string | undefined; pages < MAX_TOOLS; pages++) {
      const params = { cursor };
      const page = await this.#client.request(
        { method: "tools/list", params },
        ListToolsResultSchema,
        untimed,
      );
      this.tools = this.tools.concat(page.tools.filter((tool) => tool.execution?.taskSupport !== "required"));
      if (this.tools.length > MAX_TOOLS) break;
      if (!(cursor = page.nextCursor)) return;
    }
    throw new Failed("RESOURCE_EXHAUSTED", `lists over ${MAX_TOOLS} tools, or its list has no end.`);
  }

  /** Gives the error, if any. */
  #ping(): Promise<unknown> {
    return this.#client.ping({ timeout: PING_MS }).then(() => undefined, (error) => error);
  }

  async #closeIfGone(): Promise<void> {
    this.#client.onerror = undefined;
    const error = await this.#ping();
    if (error && !(error instanceof McpError)) {
      await this.close(new Failed("UNAVAILABLE", "dropped the connection. Check its log."));
    }
  }
}

const httpLink: Link = ({ url = "", headers }, lost) => {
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
  return { transport, end: () => waitAtMost(SHUTDOWN_STEP_MS, transport.terminateSession()) };
};
