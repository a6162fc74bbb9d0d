import { slice } from "../base/text.ts";
import { Connection, type Watcher } from "./connection.ts";
import { explained } from "./failures.ts";
import { type CallToolResult, SdkHttpError, type Tool } from "./sdk.ts";
import type { Server } from "./server.ts";
import { withValues } from "./variables.ts";

const MAX_INSTRUCTIONS_LENGTH = 8000;

/** A server for as long as ivralo runs: where it was lost, the next call connects again. Throws `Failed`. */
export class Service {
  /** As first listed. Tools that changed in mid-conversation would void the prompt cache. */
  readonly tools: Tool[];
  /** What the server wants the model to know of its tools. */
  readonly instructions: string;
  readonly mayAddTools: boolean;
  #connection: Connection;
  #reconnecting: Promise<void> | undefined;

  static async start(server: Server, signal = new AbortController().signal): Promise<Service> {
    try {
      server = withValues(server);
      return new Service(server, await Connection.open(server, signal));
    } catch (error) {
      throw explained(error, server);
    }
  }

  private constructor(readonly server: Server, connection: Connection) {
    this.#connection = connection;
    this.tools = connection.tools;
    this.instructions = slice(
      server.secrets.mask(connection.instructions?.trim() ?? ""),
      0,
      MAX_INSTRUCTIONS_LENGTH,
    );
    this.mayAddTools = connection.mayAddTools;
  }

  /** The tools that the server has now, and had not at first. */
  async addedTools(): Promise<Tool[]> {
    await this.#connection.refresh();
    const first = new Set(this.tools.map(({ name }) => name));
    return this.#connection.tools.filter(({ name }) => !first.has(name));
  }

  async call(tool: Tool, args: Record<string, unknown>, watcher: Watcher): Promise<CallToolResult> {
    try {
      const connection = await this.#connected(watcher.signal);
      return await connection.call(tool, args, watcher).catch(async (error) => {
        // The server has forgotten the session, so the call has done nothing and may be made again.
        if (!(error instanceof SdkHttpError && error.status === 404)) throw error;
        await connection.close(error);
        return (await this.#connected(watcher.signal)).call(tool, args, watcher);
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
