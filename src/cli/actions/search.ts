import { UsageError } from "../../base/errors.ts";
import { yieldPeriodically } from "../../base/time.ts";
import { lastRun, type Scope } from "../../session/find-run.ts";
import { openRuns } from "../../session/open-runs.ts";
import type { Hit } from "../../store/search.ts";
import { jsonText } from "../../views/json.ts";
import { renderHits } from "../../views/terminal/lists.ts";
import { parseQuery } from "../../workspace/index/words.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { cancellation } from "../input.ts";
import { stderr, stdout } from "../output.ts";

type SearchFlags = CommonFlags & Scope & { limit?: number };

export async function search(flags: SearchFlags, ...words: string[]): Promise<void> {
  const { limit = 20 } = flags;
  const query = parseQuery(words.join(" "));
  if (query.length === 0) {
    throw new UsageError("There is no word to look for. Search goes by letters and digits.");
  }
  await using source = await openRuns(openProject(flags), flags.from);
  const last = await lastRun(source, flags);
  const session = flags.session && last?.session;

  using cancel = cancellation();
  const yieldTurn = yieldPeriodically({ signal: cancel.signal, progress: (text) => stderr.line(text) });
  const found = await source.search({ query, session, limit: limit + 1 }, yieldTurn);
  const hits = found.slice(0, limit);

  if (flags.json) stdout.line(jsonText(hits.map(hitJson)));
  else if (hits.length > 0) stdout.line(renderHits(hits, stdout.style));
  else {stderr.line(
      last ? "No run has all of these words in one place. Try fewer." : await source.explainEmpty(),
    );}
  if (found.length > limit && !flags.json) stderr.line("Older runs match too. -n shows more.");
}

function hitJson({ run, step, part, line, excerpt, marks, others }: Hit): Record<string, unknown> {
  return {
    id: run.id,
    session: run.session,
    origin: run.origin,
    started_at: new Date(run.startedAt).toISOString(),
    step: step?.n ?? null,
    tool: step?.tool ?? null,
    part,
    line,
    text: excerpt,
    marks,
    other_matches: others,
  };
}
