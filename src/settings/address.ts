export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** A model that a local Ollama passes on to its maker's servers. */
export function isCloudName(model: string): boolean {
  return /[-:]cloud\s*$/i.test(model);
}

export function httpUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

const OLLAMA_PORT = "11434";

/** Reads `OLLAMA_HOST` as Ollama does. It is also the server's bind address, so "any" means loopback. */
export function ollamaAddress(host = ""): URL | undefined {
  const [, scheme, authority = "", path = ""] =
    host.replace(/^[\s"']+|[\s"']+$/g, "").match(/^(?:(\w+):\/\/)?([^/]*)(.*)$/) ?? [];
  if (!scheme && authority === "ollama.com") return httpUrl(`https://ollama.com${path}`);
  const isBareIpv6 = !authority.startsWith("[") && authority.split(":").length > 2;
  const [, name = "", givenPort = ""] = (isBareIpv6 ? `[${authority}]` : authority)
    .match(/^(\[.*\]|[^:]*):?(.*)$/) ?? [];
  const isPort = /^\d+$/.test(givenPort) && Number(givenPort) <= 65535;
  const port = isPort ? givenPort : scheme ? "" : OLLAMA_PORT;
  const reachable = name === "" || name === "0.0.0.0" ? "127.0.0.1" : name === "[::]" ? "[::1]" : name;
  return httpUrl(`${scheme ?? "http"}://${reachable}:${port}${path}`);
}

/** An entry of `--allow-net` or `policy.hosts`. A name that begins with `*` stands for any beginning. */
interface Host {
  name: string;
  port: number | undefined;
}

export const HOST_EXAMPLES = "a host such as docs.deno.com, localhost:3000 or *.example.com";

/** Reads a host as people type or paste it: in any case, with a port, or as a whole URL. */
export function parseHost(text: string): Host | undefined {
  const authority = text.trim().replace(/^https?:\/\//i, "").replace(/[/?#].*/, "").replace(/^.*@/, "");
  if (authority === "*") return { name: "*", port: undefined };
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(authority);
  const [, below, name, port] = (isBareIpv6 ? `[${authority}]` : authority)
    .match(/^(\*?\.)?([^\s*:,]+|\[.+\])(?::(\d+))?$/) ?? [];
  const url = name && URL.parse(`http://${name}:${port ?? ""}`);
  if (!url) return undefined;
  return { name: (below ? "*." : "") + nameOf(url), port: port ? Number(port) : undefined };
}

export function allowsUrl(entry: string, url: URL): boolean {
  const host = parseHost(entry);
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  if (!host || (host.port ?? port) !== port) return false;
  return host.name.startsWith("*") ? nameOf(url).endsWith(host.name.slice(1)) : nameOf(url) === host.name;
}

function nameOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}
