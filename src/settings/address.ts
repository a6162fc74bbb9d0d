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
