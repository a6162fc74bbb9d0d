// Proxies and certificates, as company networks need them. They come from the process's environment alone.
import { attempt } from "../base/errors.ts";
import { isLoopback } from "./address.ts";

const NEVER_PROXIED = "localhost,127.0.0.0/8,::1,0.0.0.0";

let client: Deno.HttpClient | undefined;

/** For every `fetch`. Deno's own client sends loopback requests to a proxy, and ignores the system's certificates. */
export function httpClient(): Deno.HttpClient {
  const bypass = `${NEVER_PROXIED},${variable("NO_PROXY") ?? ""}`;
  const create = (store: string): Deno.HttpClient =>
    withVariables(
      { NO_PROXY: bypass, no_proxy: bypass, DENO_TLS_CA_STORE: Deno.env.get("DENO_TLS_CA_STORE") || store },
      () => Deno.createHttpClient({}),
    );
  // The first client chooses the certificates for the whole process. A system may have none to read.
  return client ??= attempt(() => create("system,mozilla")) ?? create("mozilla");
}

/** The proxy that the environment names for an address. */
export function proxyFor(url: URL): { variable: string; url: URL } | undefined {
  const bypassed = variable("NO_PROXY")?.split(",").map((entry) => entry.trim().replace(/^\./, "")) ?? [];
  const isBypassed = bypassed.some((host) => host === "*" || `.${url.hostname}`.endsWith(`.${host}`));
  if (isLoopback(url) || isBypassed) return undefined;
  const name = [url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find(variable);
  const value = name && variable(name);
  const proxy = value && URL.parse(value.includes("://") ? value : `http://${value}`);
  return proxy ? { variable: name, url: proxy } : undefined;
}

/** What to do about a failed connection, where a certificate or a proxy may be the cause. */
export function networkAdvice(url: URL, cause: string): string | undefined {
  if (/certificate/i.test(cause)) {
    return "If its authority is your own, set SSL_CERT_FILE to that one's file.";
  }
  const proxy = proxyFor(url);
  // The host alone, since the address may hold a password.
  return proxy &&
    `Check the proxy ${proxy.url.host} in ${proxy.variable}, or add ${url.hostname} to NO_PROXY.`;
}

function variable(name: string): string | undefined {
  return Deno.env.get(name) || Deno.env.get(name.toLowerCase()) || undefined;
}

/** For a library that can be told only through the environment. Commands must not inherit the change. */
export function withVariables<T>(values: Record<string, string | undefined>, make: () => T): T {
  const before = Object.keys(values).map((name) => [name, Deno.env.get(name)] as const);
  const set = ([name, value]: readonly [string, string | undefined]): void =>
    value === undefined ? Deno.env.delete(name) : Deno.env.set(name, value);
  Object.entries(values).forEach(set);
  try {
    return make();
  } finally {
    before.forEach(set);
  }
}
