// Where the commands that only read get their runs: history, or other agents' logs.
import type { Yield } from "../base/time.ts";
import type { Agent } from "../importers/logs.ts";
import type { Run } from "../record/schema.ts";
import type { RunSummary, SessionSummary } from "../record/summary.ts";
import type { Thread } from "../record/thread.ts";
import type { RunFilter } from "../store/history.ts";
import type { Hit, RunSearch } from "../store/search.ts";

/** The value of `--from`. */
export type From = Agent | "all";

export interface Selection extends Omit<RunFilter, "withoutReplays"> {
  /** Only the runs that pass. The thread is not masked, so nothing of it may be shown. */
  test?: (thread: Thread) => Promise<boolean>;
}

/** All that it gives is fit to show. */
export interface RunSource extends AsyncDisposable {
  /** The last run of a session, or of the session that was used last. */
  last(session?: string): Promise<RunSummary | undefined>;
  /** Newest first. */
  runs(selection: Selection): Promise<RunSummary[]>;
  /** Most recently used first. */
  sessions(limit: number): Promise<SessionSummary[]>;
  idsStartingWith(prefix: string): Promise<string[]>;
  /** `id` is one that this source has given. */
  run(id: string): Promise<Run | undefined>;
  thread(run: Run): Promise<Thread>;
  search(search: RunSearch, yieldTurn: Yield): Promise<Hit[]>;
  /** What to tell the user where it has no run at all. */
  explainEmpty(): Promise<string>;
}
