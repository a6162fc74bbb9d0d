import { UsageError } from "../../base/errors.ts";
import { jsonText, summaryJson } from "../../views/json.ts";
import { renderRuns } from "../../views/terminal/lists.ts";
import { inert } from "../../views/terminal/text.ts";
import { lastRun, NO_RUNS } from "../find-run.ts";
import { stderr, stdout } from "../output.ts";
import { Project } from "../project.ts";
import { readHistory } from "../wiring/history.ts";

type RunsFlags = {
  limit?: number;
  all?: boolean;
  failed?: boolean;
  session?: string;
  json?: boolean;
  directory?: string;
};

export async function runs(flags: RunsFlags): Promise<void> {
  const { limit = 20, all = false, failed } = flags;
  if (all && flags.session !== undefined) throw new UsageError("Give either --all or -s NAME, not both.");
  await using history = await readHistory(new Project(flags));
  const last = await lastRun(history, flags.session);
  const found = last && await history?.runs({ session: all ? undefined : last.session, failed, limit }) || [];

  if (flags.json) stdout.line(jsonText(found.map(summaryJson)));
  else if (found.length > 0) stdout.line(renderRuns(found, all, stdout.style));
  else if (!last) stderr.line(NO_RUNS);
  else if (all) stderr.line("No run has failed.");
  else {
    stderr.line(
      `No run of the session "${inert(last.session)}" has failed. --all looks in every session.`,
    );
  }
}
