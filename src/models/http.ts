// A model's address and key, as a request.
import { isSecretName, MASK } from "../base/secrets.ts";
import { isLoopback } from "../settings/address.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { httpClient } from "../settings/network.ts";

export type Access = Pick<ModelSettings, "address" | "key"> & Partial<Pick<ModelSettings, "api" | "headers">>;

const ASK_TIMEOUT_MS = 4000;
const MIN_MASKED_LENGTH = 8;

/**
 * `path` under an address, however much of the path the user has written out. It keeps no user or
 * password: those travel in a header.
 */
export function endpoint(address: URL, path: string): URL {
  const url = new URL(address);
  const base = url.pathname.replace(/\/+$/, "").replace(/\/(chat|chat\/completions|responses|messages)$/, "");
  const repeated = path.startsWith("/api/") ? /\/(api|v1)$/ : path.startsWith("/v1/") ? /\/v1$/ : /$/;
  url.pathname = base.replace(repeated, "") + path;
  url.username = url.password = "";
  return url;
}

/** A GET, or a POST where there is a body. */
export function request(
  access: Access,
  path: string,
  body: BodyInit | undefined,
  signal: AbortSignal,
): Promise<Response> {
  return fetch(endpoint(access.address, path), {
    method: body === undefined ? "GET" : "POST",
    headers: { "content-type": "application/json", ...accessHeaders(access), ...access.headers },
    body,
    // Following one would hand the key and the prompt to an address that the user did not choose.
    redirect: "manual",
    signal,
    client: httpClient(),
  });
}

/** For what a run can do without. Undefined where the server gives no good answer in time. */
export async function askServer<T>(
  access: Access,
  path: string,
  body?: unknown,
  signal = AbortSignal.timeout(ASK_TIMEOUT_MS),
): Promise<T | undefined> {
  try {
    const reply = await request(access, path, JSON.stringify(body), signal);
    const value: T = await reply.json();
    return reply.ok ? value : undefined;
  } catch {
    return undefined;
  }
}

function accessHeaders({ address, key, api }: Access): Record<string, string> {
  const login = basicLogin(address);
  const basic = login && { authorization: `Basic ${login}` };
  return api === "messages"
    ? { ...basic, ...key && { "x-api-key": key }, "anthropic-version": "2023-06-01" }
    : { ...basic, ...key && { authorization: `Bearer ${key}` } };
}

function basicLogin({ username, password }: URL): string | undefined {
  return username || password ? btoa(unescape(`${username}:${password}`)) : undefined;
}

/** Masks what a request carried to prove itself, which servers like to echo in an error. */
export function withoutCredentials(text: string, { address, key, headers = {} }: Access): string {
  const inQuery = [...address.searchParams].filter(([name]) => /key|token|sig|code/i.test(name));
  const inHeaders = Object.entries(headers).filter(([name]) => isSecretName(name));
  const values = [...inQuery, ...inHeaders].map(([, value]) => value.replace(/^Bearer /i, ""));
  return [key, basicLogin(address), unescape(address.password), ...values]
    .reduce<string>(
      (masked, value) => value && value.length >= MIN_MASKED_LENGTH ? masked.replaceAll(value, MASK) : masked,
      text,
    );
}

/** On this machine or its own network. */
export function isNearby(address: URL): boolean {
  return isLoopback(address) ||
    /^(10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+$|^[^.]+$|\.(local|lan|internal)$/.test(address.hostname);
}
