import * as z from "zod";
import { Failed } from "../record/failure.ts";
import { httpUrl } from "../settings/address.ts";
import { defineTool, type ToolContext, type ToolResult } from "./tool.ts";

const MOST_REDIRECTS = 10;
const TIMEOUT_MS = 30_000;

export const readUrl = defineTool({
  name: "read_url",
  description: "Fetch a web page as text.",
  input: z.strictObject({ url: z.string() }),
  parallel: true,
  plan({ url: text }, context) {
    const url = httpUrl(text);
    if (!url) throw new Failed("INVALID_ARGUMENT", "url must begin with http:// or https://.");
    return { action: { kind: "fetch", url }, run: () => read(url, context) };
  },
});

async function read(url: URL, { permit, signal }: ToolContext): Promise<ToolResult> {
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const reply = await fetch(url, {
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const text = await reply.text();
    const location = reply.headers.get("location");
    if (location && reply.status >= 300 && reply.status < 400) {
      url = new URL(location, url);
      await permit({ kind: "fetch", url });
      continue;
    }
    if (!reply.ok) {
      throw new Failed(
        reply.status === 404 ? "NOT_FOUND" : "UNAVAILABLE",
        `${url} answered HTTP ${reply.status}.`,
      );
    }
    const isHtml = reply.headers.get("content-type")?.includes("html");
    const output = isHtml ? (await import("html-to-text")).convert(text, { wordwrap: false }) : text;
    return { output, source: { url: url.href } };
  }
  throw new Failed("UNAVAILABLE", `${url} redirects more than ${MOST_REDIRECTS} times.`);
}
