// Recorded text inside a Markdown document, where it must neither load anything nor leave its place.
import MarkdownIt, { type Env, type Token } from "markdown-it";
import { isSafeLink, MAX_LEVEL } from "./markdown-rules.ts";
import { inert, lines, oneLine } from "./terminal/text.ts";

/**
 * They allow all that a reader's viewer might, so as to see what it would do. A viewer with tables drops
 * a row's surplus cells, which one without them shows.
 */
const VIEWERS = [new MarkdownIt({ html: true }), new MarkdownIt({ html: true }).disable("table")];
for (const viewer of VIEWERS) viewer.validateLink = () => true;

/** One line that shows as it is. */
export function escaped(text: string, width = 400): string {
  return oneLine(text, width).replace(/[\\`*[\]<>&|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

export function fenced(text: string, language = ""): string {
  const longest = text.match(/`+/g)?.reduce((most, run) => Math.max(most, run.length), 0) ?? 0;
  const fence = "`".repeat(Math.max(3, longest + 1));
  return [fence + language, ...lines(text), fence].join("\n");
}

/** Markdown as a quotation, whose end closes all that it opened. If it has anything active, as code. */
export function quoted(markdown: string): string {
  const quote = inert(markdown).trim().split("\n").map((line) => `> ${line}`.trimEnd()).join("\n");
  // A link definition would reach into the other turns.
  const found: Env = {};
  const isHarmless = VIEWERS.every((viewer) => viewer.parse(quote, found).every(isPassive)) &&
    !found.references;
  return isHarmless ? quote : fenced(markdown, "markdown");
}

function isPassive(token: Token): boolean {
  if (token.type.startsWith("html") || token.type === "image" || token.level > MAX_LEVEL) return false;
  if (token.type === "link_open") return isSafeLink(String(token.attrGet("href")));
  return token.children?.every(isPassive) ?? true;
}
