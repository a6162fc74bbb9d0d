import type { Citation, Claim, Verdict } from "../../analysis/why/why.ts";
import { slice } from "../../base/text.ts";
import type { Run } from "../../record/schema.ts";
import { plural, shortId } from "../format.ts";
import { placeOf, SHORTFALL_WORDS, uncheckedWords, VERDICT_WORDS, verdictCounts } from "../words.ts";
import type { Style } from "./style.ts";
import { columns, inert, oneLine, pad } from "./text.ts";

const MAX_SOURCES = 6;
const QUOTE_INDENT = "    ";
/** So many characters of the answer are shown on each side of a number. */
const CONTEXT = 24;
const MIN_WIDTH = 40;
const MAX_CLAIM_WIDTH = 32;
const MAX_SOURCE_WIDTH = 120;

/** One claim in full. Of several: the problems in full, a line for each traced claim, and a count of them all. */
export function renderClaims(run: Run, claims: Claim[], style: Style): string {
  if (claims.length === 0) return `The answer of run ${shortId(run.id)} has no number or statement to check.`;
  if (claims.length === 1) return renderClaim(run, claims[0]!, style).join("\n");
  const problems = claims.filter(({ verdict }) => verdict === "unsupported");
  const traced = claims.filter(({ verdict }) => verdict !== "unsupported" && verdict !== "unchecked");
  const which = run.origin ? ` --run ${shortId(run.id)}` : "";
  return [
    ...problems.map((claim) => renderClaim(run, claim, style)),
    tracedRows(run, traced, style),
    [tally(claims, style), style.dim(`\`ivralo why "WORDS"${which}\` shows the lines behind any of them.`)],
  ].filter((rows) => rows.length > 0).map((rows) => rows.join("\n")).join("\n\n");
}

/** A claim that is made twice with the same source has one row. */
function tracedRows(run: Run, claims: Claim[], style: Style): string[] {
  const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, columns(text)), 0);
  const texts = claims.map(({ text }) => oneLine(text, MAX_CLAIM_WIDTH));
  const [verdictWidth, textWidth] = [
    widest(claims.map(({ verdict }) => VERDICT_WORDS[verdict])),
    widest(texts),
  ];
  const rows = claims.map(({ verdict, formula, sources: [source] }, i) => {
    const place = source &&
      [stepOf(run, source), !formula && placeOf(source), formula ?? source.text.trim()].filter(Boolean);
    const room = Math.max(MIN_WIDTH, style.width - verdictWidth - textWidth - 4);
    const changed = source?.changed ? "(changed since) " : "";
    return [
      paintFor(verdict, style)(pad(VERDICT_WORDS[verdict], verdictWidth)),
      pad(texts[i]!, textWidth),
      style.dim(oneLine(changed + (place?.join(": ") ?? formula), Math.min(room, MAX_SOURCE_WIDTH))),
    ].join("  ");
  });
  return [...new Set(rows)];
}

function stepOf(run: Run, source: Citation): string {
  return `step ${source.step}${source.run === run.id ? "" : ` of run ${shortId(source.run)}`}`;
}

function paintFor(verdict: Verdict, { red, yellow, dim, green }: Style): (text: string) => string {
  return { found: green, derived: green, from_prompt: yellow, unchecked: dim, unsupported: red }[verdict];
}

function tally(claims: Claim[], style: Style): string {
  const counts = verdictCounts(claims).map(([verdict, words]) => paintFor(verdict, style)(words));
  return `${plural(claims.length, "claim")}: ${counts.join(", ")}`;
}

/** A claim among the words next to it, so that the reader can tell which one of the answer it is. */
function wordsAround(answer: string, { start, end }: Claim): string {
  const before = answer.slice(Math.max(0, start - CONTEXT - 1), start).split(/\n|[.!?] /).at(-1) ?? "";
  const [after = ""] = answer.slice(end, end + CONTEXT + 1).split(/\n|[.!?](?!\S)/);
  return (before.length > CONTEXT ? before.replace(/^\S* ?/, "…") : before) + answer.slice(start, end) +
    (after.length > CONTEXT ? after.replace(/ ?\S*$/, "…") : after);
}

function renderClaim(run: Run, claim: Claim, style: Style): string[] {
  const { text, verdict, formula, reason, sources, nearest } = claim;
  const word = VERDICT_WORDS[verdict];
  const room = Math.max(MIN_WIDTH, style.width - word.length - 2);
  const heading = style.bold(oneLine(text, room));
  const context = claim.kind !== "sentence"
    ? oneLine(wordsAround(run.answer ?? "", claim), Math.max(MIN_WIDTH, room - text.length - 4))
    : text;
  const rows = [
    `${paintFor(verdict, style)(word)}  ${heading}${context === text ? "" : style.dim(`  (${context})`)}`,
  ];
  if (formula) rows.push(`  ${inert(formula)}`);
  if (reason) rows.push(`  but ${inert(reason)}`);
  if (verdict === "unchecked") rows.push(`  ${uncheckedWords(claim)}`);
  for (const source of sources.slice(0, MAX_SOURCES)) rows.push(...renderSource(run, source, style));
  if (sources.length > MAX_SOURCES) {
    rows.push(style.dim(`  … ${plural(sources.length - MAX_SOURCES, "more line")} (--json)`));
  }
  if (nearest) {
    if (!reason) rows.push(`  nearest, but ${SHORTFALL_WORDS[nearest.shortfall]}:`);
    rows.push(...renderSource(run, nearest, style));
  } else if (verdict === "unsupported" && !reason) {
    rows.push("  Nothing that the model was shown comes near it.");
  }
  return rows;
}

function renderSource(run: Run, source: Citation, style: Style): string[] {
  const place = placeOf(source);
  const step = stepOf(run, source);
  const heading = [
    place && style.cyan(oneLine(place, Infinity)),
    style.dim(oneLine(`${step}  ${[...source.chain, source.tool].join(" > ")}`, Infinity)),
    source.changed && style.yellow("the file has changed since"),
  ];
  const rows = quote(source, style).map((row) => QUOTE_INDENT + row);
  return [`  ${heading.filter(Boolean).join("  ")}`, ...rows];
}

/** As much of the line as fits around its first match, and under it a row of marks that also shows in a pipe. */
function quote({ text, marks }: Citation, style: Style): string[] {
  const room = Math.max(MIN_WIDTH, style.width) - QUOTE_INDENT.length - "……".length;
  const indent = text.length - text.trimStart().length;
  const [first = { start: 0, end: 0 }] = marks;
  const from = Math.max(indent, Math.min(first.start - (room >> 2), text.length - room));
  const to = Math.min(text.length, from + room);
  const part = (start: number, end: number): string => inert(slice(text, start, end).replaceAll("\t", " "));

  let [line, under, at] = from > indent ? ["…", " ", from] : ["", "", from];
  for (const { start, end } of marks) {
    if (start < at || end > to) continue;
    line += part(at, start) + style.bold(part(start, end));
    under += " ".repeat(columns(part(at, start))) + "^".repeat(columns(part(start, end)));
    at = end;
  }
  line += part(at, to) + (to < text.length ? "…" : "");
  return under.trim() ? [line, style.dim(under)] : [line];
}
