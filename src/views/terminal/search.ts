import type { Hit } from "../../record/run-texts.ts";
import { localTime, shortId } from "../format.ts";
import type { Style } from "./style.ts";
import { columns, inert, oneLine } from "./text.ts";

const INDENT = "    ";
const WIDEST_NAME = 40;

/** Two lines for each run: where the match is, then its line. */
export function renderHits(hits: Hit[], style: Style): string {
  return hits.map((hit) => `${heading(hit, style)}\n${INDENT}${marked(hit, style)}`).join("\n");
}

function heading({ run, step, part, others }: Hit, style: Style): string {
  return [
    style.cyan(shortId(run.id)),
    style.dim(localTime(run.startedAt)),
    `session ${oneLine(run.session, WIDEST_NAME)}`,
    step ? `step ${step.n}  ${oneLine(step.tool, WIDEST_NAME)} ${part}` : part,
    ...others > 0 ? [style.dim(`(+${others} more)`)] : [],
  ].join("  ");
}

function marked({ excerpt, marks }: Hit, style: Style): string {
  // Without colour, a match still has to stand out.
  const mark = style.bold("x") === "x"
    ? (text: string) => `«${text}»`
    : (text: string) => style.bold(style.yellow(text));
  const cuts = [0, ...marks.flat(), excerpt.length];
  let [line, left] = ["", style.width - INDENT.length];
  for (let i = 0; i + 1 < cuts.length && left > 1; i++) {
    const piece = inert(excerpt.slice(cuts[i], cuts[i + 1]).replaceAll("\t", " "));
    const isMatch = i % 2 === 1;
    const fitted = columns(piece) <= left
      ? piece
      : (piece.startsWith(" ") ? " " : "") + oneLine(piece, left - 1);
    line += isMatch ? mark(fitted) : fitted;
    left -= columns(piece) + (isMatch ? 2 : 0);
  }
  return line;
}
