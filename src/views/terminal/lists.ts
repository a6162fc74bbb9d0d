import type { RunSummary, SessionSummary } from "../../record/summary.ts";
import { cost, duration, localTime, shortId } from "../format.ts";
import type { Style } from "./style.ts";
import { table } from "./table.ts";

/** Below this width, a list of runs does without the year, and counts the members beside the lead. */
const NARROW = 100;

export function renderRuns(runs: RunSummary[], withSession: boolean, style: Style): string {
  const header = [
    "run",
    "started",
    ...withSession ? ["session"] : [],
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
    ...withSession ? [run.session] : [],
    run.status,
    duration(totals.durationMs),
    cost(totals.cost),
    team(totals.members),
    run.replayOf ? `(replay of ${shortId(run.replayOf)}) ${run.prompt}` : run.prompt,
  ]);
  return table(header, rows, style);
}

export function renderSessions(sessions: SessionSummary[], style: Style): string {
  const rows = sessions.map((session) => [
    session.name,
    String(session.runs),
    cost(session.cost),
    localTime(session.lastUsedAt),
    session.firstRequest,
  ]);
  return table(["session", "runs", "cost", "last used", "first request"], rows, style);
}
