import type { Yield } from "../base/time.ts";
import type { Run } from "../record/schema.ts";
import type { RunSummary, SessionSummary } from "../record/summary.ts";
import type { Thread } from "../record/thread.ts";
import type { Texts } from "../store/codec.ts";
import type { History } from "../store/history.ts";
import type { Hit, RunSearch } from "../store/search.ts";
import { readHistory } from "./history.ts";
import type { Project } from "./project.ts";
import type { From, RunSource, Selection } from "./run-source.ts";

export async function openRuns(project: Project, from: From | undefined): Promise<RunSource> {
  return from
    ? (await import("./logged-runs.ts")).LoggedRuns.of(project, from)
    : new StoredRuns(project, await readHistory(project));
}

/** The workspace's history, of which there may be none. */
class StoredRuns implements RunSource {
  readonly #texts: Texts = new Map();

  constructor(private project: Project, private history: History | undefined) {}

  async last(session?: string): Promise<RunSummary | undefined> {
    return (await this.runs({ session, limit: 1 }))[0];
  }

  async runs({ test, limit, ...filter }: Selection): Promise<RunSummary[]> {
    const { history } = this;
    if (!history || !test) return await history?.runs({ ...filter, limit }) ?? [];
    const passed: RunSummary[] = [];
    for (const summary of await history.runs(filter)) {
      const run = await history.run(summary.id);
      if (run && await test(await history.thread(run)) && passed.push(summary) === limit) break;
    }
    return passed;
  }

  async sessions(limit: number): Promise<SessionSummary[]> {
    return await this.history?.sessions(limit) ?? [];
  }

  async idsStartingWith(prefix: string): Promise<string[]> {
    return await this.history?.idsStartingWith(prefix) ?? [];
  }

  async run(id: string): Promise<Run | undefined> {
    return await this.history?.run(id, this.#texts);
  }

  async thread(run: Run): Promise<Thread> {
    return await this.history?.thread(run) ?? { run, earlier: [] };
  }

  async search(search: RunSearch, yieldTurn: Yield): Promise<Hit[]> {
    if (!this.history) return [];
    return (await import("../store/search.ts")).searchRuns(
      this.project.root,
      this.history,
      search,
      yieldTurn,
    );
  }

  async explainEmpty(): Promise<string> {
    const others = await (await import("./logged-runs.ts")).suggestOtherAgents(this.project);
    const own = 'There are no runs here yet. Start one with `ivralo run "TASK"`, or try `ivralo demo`.';
    return others ? `${own}\n${others}` : own;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.history?.[Symbol.asyncDispose]();
  }
}
