// `${NAME}` and `${NAME:-default}` in a server's settings, as other clients of MCP read them.
import { Failed } from "../base/errors.ts";
import { httpUrl } from "../settings/address.ts";
import { VARIABLE_REFERENCE } from "../settings/variables.ts";
import type { Server } from "./server.ts";

export function withValues(server: Server): Server {
  const expand = (text: string, unset = refuse): string =>
    text.replace(
      VARIABLE_REFERENCE,
      (reference, name, fallback) => server.variables.find(name)?.value ?? fallback ?? unset(reference),
    );
  const expandAll = (values: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value)]));
  const url = server.url && expand(server.url);
  if (url !== undefined && !httpUrl(url)) {
    throw new Failed("INVALID_ARGUMENT", "has a url that is no address once its variables are filled in.");
  }
  return {
    ...server,
    url,
    command: server.command && expand(server.command),
    // An argument may be a shell's script, with variables of its own.
    args: server.args?.map((text) => expand(text, (reference) => reference)),
    env: expandAll(server.env),
    headers: expandAll(server.headers),
  };
}

function refuse(reference: string): string {
  throw new Failed(
    "NOT_FOUND",
    `needs ${reference}. Set it in the environment, or in your own folder's .env.`,
  );
}
