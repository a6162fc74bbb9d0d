import { UsageError } from "../../base/errors.ts";
import { lastRun, NO_RUNS } from "../../session/find-run.ts";
import { readHistory } from "../../session/history.ts";
import { costJson, jsonText, summaryJson } from "../../views/json.ts";
import { renderRuns, renderSessions } from "../../views/terminal/lists.ts";
import { inert } from "../../views/terminal/text.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { stderr, stdout } from "../output.ts";

type RunsFlags = CommonFlags & { limit?: number; all?: boolean; failed?: boolean };

export async function runs(flags: RunsFlags): Promise<void> {
  const { limit = 20, all = false, failed } = flags;
  if (all && flags.session !== undefined) throw new UsageError("Give either --all or -s NAME, not both.");
  await using history = await readHistory(openProject(flags));
  const last = await lastRun(history, flags.session);
  const filter = all ? { everywhere: true } : last && { session: last.session };
  const found = filter && await history?.runs({ ...filter, failed, limit }) || [];

  if (flags.json) stdout.line(jsonText(found.map(summaryJson)));
  else if (found.length > 0) stdout.line(renderRuns(found, all, stdout.style));
  else if (!last) stderr.line(NO_RUNS);
  else if (all) stderr.line("No run has failed.");
  else {
    stderr.line(`No run of the session "${inert(last.session)}" has failed. --all looks in every session.`);
  }
}

export async function sessions(flags: { limit?: number; json?: boolean; directory?: string }): Promise<void> {
  const { limit = 50 } = flags;
  await using history = await readHistory(openProject(flags));
  const found = await history?.sessions(limit + 1) ?? [];
  const shown = found.slice(0, limit);

  if (flags.json) {
    stdout.line(jsonText(shown.map(({ name, firstRequest, runs, cost, lastUsedAt }) => ({
      name,
      first_request: firstRequest,
      runs,
      ...costJson(cost),
      last_used_at: new Date(lastUsedAt).toISOString(),
    }))));
  } else if (shown.length > 0) stdout.line(renderSessions(shown, stdout.style));
  else stderr.line(NO_RUNS);
  if (found.length > limit) stderr.line(`There are older sessions: -n ${limit * 10} lists more.`);
}
