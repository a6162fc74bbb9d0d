// @ts-types="@types/html-to-text"
import { convert, type SelectorDefinition } from "html-to-text";
import { Failed } from "../base/errors.ts";
import { finishesWithin } from "../workspace/time-limit.ts";

const MAX_NESTING = 300;
const TIME_MS = 10_000;

const UNSEEN = ["img", "svg", "template", "select", "button", "[hidden]"];
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];

/** What a reader would see of a page, with each link's address after its text. */
export function htmlAsText(html: string, url: URL): string {
  const pathRewrite = (href: string): string => URL.parse(href, url)?.href ?? href;
  const selectors: SelectorDefinition[] = [
    ...UNSEEN.map((selector) => ({ selector, format: "skip" })),
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: "a", options: { pathRewrite, linkBrackets: ["(", ")"], hideLinkHrefIfSameAsText: true } },
    { selector: 'a[href^="#"]', format: "inline" },
    // Cells are not padded into columns, which would fill the model's window with spaces.
    ...["tr", "dt", "dd"].map((selector) => ({
      selector,
      format: "block",
      options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
    })),
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
  ];
  const limits = { maxDepth: MAX_NESTING, ellipsis: "\n[Text that is nested too deeply is left out.]\n" };
  let text = "";
  if (finishesWithin(TIME_MS, () => text = convert(html, { wordwrap: false, selectors, limits }))) {
    return text.replace(/\n{3,}/g, "\n\n").trim();
  }
  throw new Failed("RESOURCE_EXHAUSTED", `${url} is too large or too deeply nested to turn into text.`);
}
