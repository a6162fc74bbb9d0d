import MarkdownIt from "markdown-it";
import type { Style } from "./style.ts";
import { columns, inert, type Span, wrap } from "./text.ts";

const inline = new MarkdownIt({ html: false });

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const TABLE_ROW = /^\s*\|.*\|\s*$/;
const TABLE_RULE = /^[\s|:-]+$/;

/** Formats Markdown for a terminal while it arrives. A line is final once its newline has come. */
export class MarkdownStream {
  #unfinished = "";
  #fence: string | undefined;
  /** Held back until the table ends, since the widest cell sets a column's width. */
  #table: string[] = [];

  constructor(private style: Style) {}

  /** Takes more text, and gives the rows that it has made final. */
  add(text: string): string[] {
    const lines = (this.#unfinished + text).split(/\r?\n/);
    this.#unfinished = lines.pop() ?? "";
    return lines.flatMap((line) => this.#finish(inert(line)));
  }

  /** How the rest looks so far, in rows that fit the width. */
  preview(): string[] {
    const line = inert(this.#unfinished);
    const rest = !line ? [] : this.#fence ? wrap([{ text: line }], this.style.width) : this.#prose(line);
    return [...this.#tableRows(), ...rest];
  }

  end(): string[] {
    return [...this.#unfinished ? this.add("\n") : [], ...this.#endTable()];
  }

  #finish(line: string): string[] {
    const fence = line.match(FENCE)?.[1];
    if (this.#fence) {
      // Code is not wrapped or marked, so that it can be copied.
      if (!fence?.startsWith(this.#fence) || line.trim() !== fence) return [line];
      this.#fence = undefined;
      return [this.style.dim(line)];
    }
    if (TABLE_ROW.test(line)) {
      this.#table.push(line);
      return [];
    }
    this.#fence = fence;
    return [...this.#endTable(), ...fence ? [this.style.dim(line)] : this.#prose(line)];
  }

  #prose(line: string): string[] {
    const { bold, dim, width } = this.style;
    const heading = line.match(/^#{1,6} +(.*)/)?.[1];
    if (heading) return wrap(this.#spans(heading), width).map(bold);
    if (/^\s*([-*_])( *\1){2,}\s*$/.test(line)) return [dim("─".repeat(Math.min(width, 40)))];
    const [, marker = "", text = ""] = line.match(/^( {0,12}(?:[-*+] |\d{1,3}[.)] |> ?)?)(.*)/s) ?? [];
    const isQuote = marker.includes(">");
    const first = isQuote ? dim(marker.replace(">", "│")) : marker.replace(/[-*+]/, "•");
    const later = isQuote ? first : " ".repeat(marker.length);
    return wrap(this.#spans(text), width - marker.length).map((row, i) => (i === 0 ? first : later) + row);
  }

  #spans(text: string): Span[] {
    const { bold, cyan, dim } = this.style;
    const spans: Span[] = [];
    let [strength, href] = [0, ""];
    for (const token of inline.parseInline(text, {})[0]?.children ?? []) {
      if (token.tag === "strong" || token.tag === "em") strength += token.nesting;
      else if (token.type === "link_open") href = String(token.attrGet("href"));
      else if (token.type === "link_close" && spans.at(-1)?.text !== href) {
        spans.push({ text: ` (${href})`, paint: dim });
      } else if (token.tag === "s") spans.push({ text: token.markup, paint: dim });
      else {spans.push({
          text: token.content,
          paint: token.tag === "code" ? cyan : strength > 0 ? bold : undefined,
        });}
    }
    // An entity such as &#10; becomes a control code only in the parser.
    return spans.map((span) => ({ ...span, text: inert(span.text).replaceAll("\n", " ") }));
  }

  #tableRows(): string[] {
    const cells = this.#table.filter((line) => !TABLE_RULE.test(line))
      .map((line) => line.trim().slice(1, -1).split(/(?<!\\)\|/).map((cell) => this.#spans(cell.trim())));
    const widthOf = (cell: Span[]): number => columns(cell.map(({ text }) => text).join(""));
    const widths: number[] = [];
    for (const row of cells) row.forEach((cell, i) => widths[i] = Math.max(widths[i] ?? 0, widthOf(cell)));
    const padded = (
      cell: Span[],
      i: number,
    ): Span[] => [...cell, { text: " ".repeat((widths[i] ?? 0) - widthOf(cell) + 2) }];
    return cells.flatMap((row, r) =>
      wrap(row.flatMap(padded), this.style.width).map((line) => r === 0 ? this.style.bold(line) : line)
    );
  }

  #endTable(): string[] {
    const rows = this.#tableRows();
    this.#table = [];
    return rows;
  }
}
