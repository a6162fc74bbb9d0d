import { type Failure, failureOf } from "../base/errors.ts";
import type { Settings } from "../settings/settings.ts";
import { serversOf, type Workspace } from "./server.ts";
import { Service } from "./service.ts";

/** How many tools a server has, or why it does not start. */
type ServerCheck = { name: string } & ({ tools: number } | { failure: Failure });

/** Starts every configured server and stops it again. After `signal`, that takes 0.6 s at most. */
export function checkServers(
  workspace: Workspace,
  settings: Settings,
  signal: AbortSignal,
): Promise<ServerCheck[]> {
  return Promise.all(
    serversOf(workspace, settings).map(async (server) => {
      try {
        const service = await Service.start(server, signal);
        await service.close();
        return { name: server.name, tools: service.tools.length };
      } catch (error) {
        const { code, message } = failureOf(error);
        return { name: server.name, failure: { code, message: settings.secrets.mask(message) } };
      }
    }),
  );
}
