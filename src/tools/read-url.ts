import { Failed } from "../base/errors.ts";
import { cutBefore, linesOf } from "../base/text.ts";
import { httpUrl } from "../settings/address.ts";
import { Page } from "./output.ts";
import { defineTool } from "./tool.ts";

const MAX_LINE_WIDTH = 4000;

export const readUrl = defineTool({
  name: "read_url",
  action: { kind: "fetch", keys: ["url"] },
  description: "Fetch a web page as text.",
  input: { url: { type: "string" }, from_line: { type: "integer", optional: true, minimum: 0 } },
  parallel: true,
  plan({ url: text, from_line }, context) {
    const first = fetchable(text);
    return {
      action: { kind: "fetch", url: first },
      async run() {
        const { fetchPage } = await import("./fetch-page.ts");
        const { url, text } = await fetchPage(first, context.signal, async (location) => {
          const url = fetchable(location);
          await context.permit({ kind: "fetch", url });
          return url;
        });
        const { output, remarks } = part(text, from_line || 1, context.room);
        const redirect = url === first ? [] : [`[Redirected to ${url}]`];
        return {
          output: [...redirect, output].join("\n"),
          remarks: [...redirect, ...remarks],
          source: { url: url.href },
        };
      },
    };
  },
});

function fetchable(text: string): URL {
  const url = httpUrl(text);
  if (!url) throw new Failed("INVALID_ARGUMENT", "Only an http:// or https:// address can be fetched.");
  if (url.username || url.password) {
    throw new Failed(
      "INVALID_ARGUMENT",
      `An address on ${url.host} has a name or password in it, and is not fetched.`,
    );
  }
  return url;
}

function part(text: string, first: number, room: number): { output: string; remarks: string[] } {
  const page = new Page(room);
  const lines = [...wrapped(text, Math.min(MAX_LINE_WIDTH, page.left - 1))];
  if (first > Math.max(1, lines.length)) {
    throw new Failed("INVALID_ARGUMENT", `The page ends at line ${lines.length}.`);
  }
  const isWhole = lines.slice(first - 1).every((line) => page.add(line));
  return page.result(
    lines.length === 0 && "The page has no text. It may need scripts to show any.",
    page.lines.some((line) => line.includes("\ufffd")) &&
      "\ufffd stands for a letter that could not be decoded.",
    !isWhole && `The page has ${lines.length} lines. Go on with from_line ${first + page.lines.length}.`,
  );
}

/** JSON often comes as one line, all of which must be within reach. */
function* wrapped(text: string, width: number): Iterable<string> {
  for (let line of linesOf(text)) {
    while (line.length > width) {
      const cut = cutBefore(line, width) || width;
      yield line.slice(0, cut);
      line = line.slice(cut);
    }
    yield line;
  }
}
