import type { Failed } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import type { Environment } from "../settings/folders.ts";
import type { Config, Settings } from "../settings/settings.ts";
import { Variables } from "../settings/variables.ts";
import type { Transport } from "./sdk.ts";

export const MAX_MESSAGE_BYTES = 10 * 2 ** 20;
/** How long a server has for each step of shutting down. */
export const SHUTDOWN_STEP_MS = 300;

const DEFAULT_TIMEOUT_S = 60;

export interface Workspace {
  root: string;
  environment: Environment;
}

export type Server = Config["mcp"][string] & Workspace & {
  name: string;
  timeout_s: number;
  variables: Variables;
  secrets: Secrets;
};

export function serversOf(
  { root, environment }: Workspace,
  { config, secrets, variables }: Settings,
): Server[] {
  const shared = {
    root,
    environment: secrets.withoutKeys(environment),
    timeout_s: DEFAULT_TIMEOUT_S,
    // A workspace's .env could otherwise decide what a trusted server runs, or where it is.
    variables: new Variables(variables.layers.filter(({ kind }) => kind !== "workspace")),
    secrets,
  };
  return Object.entries(config.mcp).map(([name, server]) => ({ ...shared, ...server, name }));
}

/** The way to a server. It calls `lost` with the reason once the server cannot be used any more. */
export type Link = (server: Server, lost: (reason: Failed) => void) => {
  transport: Transport;
  /** Closes the connection, and waits a moment at most. */
  end(): Promise<unknown>;
};
