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
