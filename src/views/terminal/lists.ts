// Lists of runs, sessions, search hits and doctor's checks.
import type { Claim } from "../../analysis/why/claim.ts";
import type { RunSummary, SessionSummary } from "../../record/summary.ts";
import type { Hit } from "../../store/search.ts";
import { cost, duration, localTime, shortId } from "../format.ts";
import type { Style } from "./style.ts";
import { columns, inert, oneLine, pad, wrapped } from "./text.ts";

/** Below this width, a list of runs does without the year, and counts the members beside the lead. */
const NARROW = 100;
const MAX_CLAIMS_LISTED = 3;

export interface ListedRun extends RunSummary {
  /** Where the answer was checked. */
  unsupported?: { claim: Claim; words: string }[];
}

export function renderRuns(runs: ListedRun[], withSession: boolean, style: Style): string {
  const session = withSession ? ["session"] : [];
  const agent = agentColumn(runs);
  const header = [
    "run",
    "started",
    ...agent.header,
    ...session,
    "outcome",
    "took",
    "cost",
    "members",
    "request",
  ];
  const isNarrow = style.width < NARROW;
  const team = (members: string[]): string =>
    isNarrow && members.length > 1 ? `${members[0]} +${members.length - 1}` : members.join(", ");
  const rows = runs.map(({ totals, ...run }) => [
    shortId(run.id),
    localTime(run.startedAt).slice(isNarrow ? "YYYY-".length : 0),
    ...agent.cell(run),
    ...withSession ? [run.session] : [],
    run.status,
    duration(totals.durationMs),
    cost(totals.cost),
    team(totals.members),
    run.replayOf ? `(replay of ${shortId(run.replayOf)}) ${run.prompt}` : run.prompt,
  ]);
  const [head, ...lines] = table(header, rows, style).split("\n");
  return [head, ...lines.flatMap((line, i) => [line, ...claimLines(runs[i]!, style)])].join("\n");
}

function claimLines({ id, unsupported = [] }: ListedRun, style: Style): string[] {
  const more = unsupported.length - MAX_CLAIMS_LISTED;
  return [
    ...unsupported.slice(0, MAX_CLAIMS_LISTED)
      .flatMap(({ words }) => wrapped(oneLine(words, Infinity), style, INDENT.length)).map(style.yellow),
    ...more > 0 ? [`and ${more} more, which \`ivralo why --run ${shortId(id)}\` lists`] : [],
  ].map((line) => INDENT + line);
}

export function renderSessions(sessions: SessionSummary[], style: Style): string {
  const agent = agentColumn(sessions);
  const rows = sessions.map((session) => [
    session.name,
    ...agent.cell(session),
    String(session.runs),
    cost(session.cost),
    localTime(session.lastUsedAt),
    session.firstRequest,
  ]);
  return table(["session", ...agent.header, "runs", "cost", "last used", "first request"], rows, style);
}

type Made = Pick<RunSummary, "origin">;

/** A column that is there only where some row is another agent's. */
function agentColumn(rows: Made[]): { header: string[]; cell(row: Made): string[] } {
  const isNeeded = rows.some(({ origin }) => origin);
  return {
    header: isNeeded ? ["agent"] : [],
    cell: ({ origin }) => isNeeded ? [origin?.agent ?? "ivralo"] : [],
  };
}

const GAP = "  ";
const MAX_CELL_WIDTH = 40;
/** Other columns give way to leave the last one this much, but none is cut to less. */
const NARROW_CELL = 16;

/** Rows of recorded text in columns under a header, each on one line. The last column has the width that is left. */
export function table(header: string[], rows: string[][], style: Style): string {
  const all = [header, ...rows];
  const widths = header.slice(0, -1).map((_, i) =>
    all.reduce((most, row) => Math.max(most, columns(oneLine(row[i] ?? "", MAX_CELL_WIDTH))), 0)
  );
  const left = (): number => widths.reduce((rest, width) => rest - width - GAP.length, style.width);
  for (let widest; left() < NARROW_CELL && (widest = Math.max(...widths)) > NARROW_CELL;) {
    widths[widths.indexOf(widest)] = widest - 1;
  }
  return all.map((row, r) => {
    const cells = widths.map((width, i) => pad(oneLine(row[i] ?? "", width), width));
    const line = oneLine([...cells, oneLine(row.at(-1) ?? "", style.width)].join(GAP), style.width);
    return r === 0 ? style.dim(line) : line;
  }).join("\n");
}

const INDENT = "    ";
const MAX_NAME_WIDTH = 40;

/** Two lines for each run: where the match is, then its line. */
export function renderHits(hits: Hit[], style: Style): string {
  return hits.map((hit) => `${heading(hit, style)}\n${INDENT}${marked(hit, style)}`).join("\n");
}

function heading({ run, step, part, others }: Hit, style: Style): string {
  return [
    style.cyan(shortId(run.id)),
    style.dim(localTime(run.startedAt)),
    ...run.origin ? [oneLine(run.origin.agent, MAX_NAME_WIDTH)] : [],
    `session ${oneLine(run.session, MAX_NAME_WIDTH)}`,
    step ? `step ${step.n}  ${oneLine(step.tool, MAX_NAME_WIDTH)} ${part}` : part,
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

const STATE_WIDTH = "failed  ".length;

export function renderChecks(rows: { section: string; ok: boolean; detail: string }[], style: Style): string {
  const sectionWidth = Math.max(...rows.map(({ section }) => section.length)) + 2;
  const indent = STATE_WIDTH + sectionWidth;
  return rows.map(({ section, ok, detail }) => {
    const state = (ok ? style.green : style.red)(pad(ok ? "ok" : "failed", STATE_WIDTH));
    const text = wrapped(detail, style, indent).join(`\n${" ".repeat(indent)}`);
    return style.bold(pad(section, sectionWidth)) + state + text;
  }).join("\n");
}
