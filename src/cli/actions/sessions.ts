import { costJson, jsonText } from "../../views/json.ts";
import { renderSessions } from "../../views/terminal/lists.ts";
import { NO_RUNS } from "../find-run.ts";
import { stderr, stdout } from "../output.ts";
import { Project } from "../project.ts";
import { readHistory } from "../wiring/history.ts";

export async function sessions(flags: { limit?: number; json?: boolean; directory?: string }): Promise<void> {
  const { limit = 50 } = flags;
  await using history = await readHistory(new Project(flags));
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
