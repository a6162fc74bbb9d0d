import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { joinBytes } from "../base/bytes.ts";
import { Failed, type FailureCode, fetchCause } from "../base/errors.ts";
import { httpClient } from "../settings/network.ts";

const MAX_REDIRECTS = 10;
const TIMEOUT_MS = 30_000;
const MAX_PAGE_BYTES = 8 * 2 ** 20;

const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { "user-agent": "ivralo", accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5" };
const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/(?!mp2t)|font\/|application\/(pdf|zip|gzip|wasm))/;

const STATUS_CODES: Record<number, FailureCode> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  408: "TIMEOUT",
  410: "NOT_FOUND",
  429: "RATE_LIMITED",
  504: "TIMEOUT",
};

/** A page as text, and where it was in the end. `follow` judges each redirect, and throws to refuse it. */
export async function fetchPage(
  url: URL,
  signal: AbortSignal,
  follow: (location: string) => Promise<URL>,
  timeoutMs = TIMEOUT_MS,
): Promise<{ url: URL; text: string }> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await get(url, AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]))
      .catch((error) => Promise.reject(explained(error, url, timeoutMs)));
    if (!("location" in reply)) return { url, text: await asText(reply.bytes, reply.type, url) };
    url = await follow(URL.parse(reply.location, url)?.href ?? "");
  }
  throw new Failed("UNAVAILABLE", `${url} is still redirecting after ${MAX_REDIRECTS} times.`);
}

type Reply = { location: string } | { type: string; bytes: Uint8Array<ArrayBuffer> };

async function get(url: URL, signal: AbortSignal): Promise<Reply> {
  const { status, ok, headers, body } = await fetch(url, {
    redirect: "manual",
    headers: HEADERS,
    signal,
    client: httpClient(),
  });
  const [location, type] = [headers.get("location"), headers.get("content-type")?.toLowerCase() ?? ""];
  if (ok && !BINARY_TYPE.test(type)) return { type, bytes: await limited(body, url) };
  await body?.cancel();
  if (ok) throw notText(url, type);
  if (location && REDIRECTS.includes(status)) return { location: escapedBytes(location) };
  const code = STATUS_CODES[status] ?? (status >= 400 && status < 500 ? "INVALID_ARGUMENT" : "UNAVAILABLE");
  const advice = status === 429 || status >= 500 ? "Try later, or use another source." : "Check the address.";
  throw new Failed(code, `${url} answered HTTP ${status}. ${advice}`);
}

/** A header has a character for each byte, which a URL would take for a letter and encode again. */
function escapedBytes(header: string): string {
  return header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
}

async function limited(body: Response["body"], url: URL): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) <= MAX_PAGE_BYTES) continue;
    throw new Failed("RESOURCE_EXHAUSTED", `${url} is over 8 MiB. Look for a smaller page.`);
  }
  return joinBytes(chunks);
}

function explained(error: unknown, url: URL, timeoutMs: number): unknown {
  if (error instanceof Error && error.name === "TimeoutError") {
    return new Failed(
      "TIMEOUT",
      `${url} took more than ${timeoutMs / 1000}s. Try later, or use another source.`,
    );
  }
  if (!(error instanceof TypeError)) return error;
  return new Failed(
    "UNAVAILABLE",
    `Cannot fetch from ${url.origin} (${fetchCause(error)}). Check the address.`,
  );
}

async function asText(bytes: Uint8Array<ArrayBuffer>, type: string, url: URL): Promise<string> {
  const start = legacyHookDecode(bytes.subarray(0, 2048));
  const isHtml = type ? type.includes("html") : /^\s*<(!doctype html|html)/i.test(start);
  const label = type.match(/charset\s*=\s*"?([\w:.-]+)/)?.[1] ??
    (isHtml ? start.match(/<meta[^>]+charset\s*=\s*["']?(?!utf-16)([\w:.-]+)/i)?.[1] : undefined);
  const text = legacyHookDecode(bytes, normalizeEncoding(label ?? "") ?? "utf-8");
  if (text.includes("\0")) throw notText(url, type);
  return isHtml ? (await import("./html-text.ts")).htmlAsText(text, url) : text;
}

function notText(url: URL, type: string): Failed {
  return new Failed(
    "INVALID_ARGUMENT",
    `${url} is ${type || "binary"}, not text. Look for a web page instead.`,
  );
}
