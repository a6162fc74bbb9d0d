import { Connection, type Watcher } from "./connection.ts";
import { explained } from "./failures.ts";
import { type CallToolRequest, type CallToolResult, StreamableHTTPError, type Tool } from "./sdk.ts";
import type { Server } from "./server.ts";

/** A server for as long as ivralo runs: where it was lost, the next call connects again. Throws `Failed`. */
export class Service {
  /** As first listed. Tools that changed in mid-conversation would void the prompt cache. */
  readonly tools: Tool[];
  #connection: Connection;
  #reconnecting: Promise<void> | undefined;

  static async start(server: Server, signal = new AbortController().signal): Promise<Service> {
    try {
      return new Service(server, await Connection.open(server, signal));
    } catch (error) {
      throw explained(error, server);
    }
  }

  private constructor(readonly server: Server, connection: Connection) {
    this.#connection = connection;
    this.tools = connection.tools;
  }

  async call(params: CallToolRequest["params"], watcher: Watcher): Promise<CallToolResult> {
    try {
      const connection = await this.#connected(watcher.signal);
      return await connection.call(params, watcher).catch(async (error) => {
        // The server has forgotten the session, so the call has done nothing and may be made again.
        if (!(error instanceof StreamableHTTPError && error.code === 404)) throw error;
        await connection.close(error);
        return (await this.#connected(watcher.signal)).call(params, watcher);
      });
    } catch (error) {
      throw explained(error, this.server);
    }
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #connected(signal: AbortSignal): Promise<Connection> {
    if (!this.#connection.isOpen) {
      await (this.#reconnecting ??= this.#reconnect(signal).finally(() => this.#reconnecting = undefined));
    }
    return this.#connection;
  }

  async #reconnect(signal: AbortSignal): Promise<void> {
    await this.#connection.close();
    this.#connection = await Connection.open(this.server, signal);
  }
}
