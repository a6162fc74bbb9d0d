import { UsageError } from "../../base/errors.ts";
import { yieldPeriodically } from "../../base/time.ts";
import { lastRun, type Scope } from "../../session/find-run.ts";
import { openRuns } from "../../session/open-runs.ts";
import { costJson, jsonText, summaryJson } from "../../views/json.ts";
import { type ListedRun, renderRuns, renderSessions } from "../../views/terminal/lists.ts";
import { inert } from "../../views/terminal/text.ts";
import { claimJson } from "../../views/why-json.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { cancellation } from "../input.ts";
import { stderr, stdout } from "../output.ts";

type RunsFlags = CommonFlags & Scope & { limit?: number; all?: boolean; failed?: boolean; flagged?: boolean };
type SessionsFlags = Omit<CommonFlags & Scope, "session"> & { limit?: number };

export async function runs(flags: RunsFlags): Promise<void> {
  const { limit = 20, failed, flagged, from, session } = flags;
  if (flags.all && session !== undefined) throw new UsageError("Give either --all or -s NAME, not both.");
  const all = Boolean(flags.all || session === undefined && (from === "all" || from && flagged));
  await using source = await openRuns(openProject(flags), from);
  const last = await lastRun(source, flags);
  const filter = all ? { everywhere: true } : last && { session: last.session };

  let listed: ListedRun[] = [];
  if (filter && flagged) {
    const { flaggedRuns } = await import("../../session/flagged-runs.ts");
    using cancel = cancellation();
    const yieldTurn = yieldPeriodically({ signal: cancel.signal, progress: (text) => stderr.line(text) });
    listed = await flaggedRuns(source, { ...filter, failed, limit: limit + 1 }, yieldTurn);
  } else if (filter) listed = await source.runs({ ...filter, failed, limit });
  const shown = listed.slice(0, limit);

  const sought = flagged ? `${failed ? "both failed and " : ""}made an unsupported claim` : "failed";
  if (flags.json) stdout.line(jsonText(shown.map(listedJson)));
  else if (shown.length > 0) stdout.line(renderRuns(shown, all, stdout.style));
  else if (!last) stderr.line(await source.explainEmpty());
  else if (all) stderr.line(`No run has ${sought}.`);
  else {
    stderr.line(
      `No run of the session "${inert(last.session)}" has ${sought}. --all looks in every session.`,
    );
  }
  if (listed.length > limit) stderr.line(`Older runs are flagged too: -n ${limit * 10} lists more.`);
}

function listedJson(run: ListedRun): object {
  return { ...summaryJson(run), unsupported: run.unsupported?.map(({ claim }) => claimJson(claim)) };
}

export async function sessions(flags: SessionsFlags): Promise<void> {
  const { limit = 50 } = flags;
  await using source = await openRuns(openProject(flags), flags.from);
  const found = await source.sessions(limit + 1);
  const shown = found.slice(0, limit);

  if (flags.json) {
    stdout.line(jsonText(shown.map(({ name, origin, firstRequest, runs, cost, lastUsedAt }) => ({
      name,
      origin,
      first_request: firstRequest,
      runs,
      ...costJson(cost),
      last_used_at: new Date(lastUsedAt).toISOString(),
    }))));
  } else if (shown.length > 0) stdout.line(renderSessions(shown, stdout.style));
  else stderr.line(await source.explainEmpty());
  if (found.length > limit) stderr.line(`There are older sessions: -n ${limit * 10} lists more.`);
}
