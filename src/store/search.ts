// History's part of the index: what was asked, answered, called and returned in each run.
import type { DatabaseSync } from "node:sqlite";
import { lineEnd, lineNumber, lineStart, slice } from "../base/text.ts";
import type { Yield } from "../base/time.ts";
import type { Run } from "../record/schema.ts";
import { entryRemover, inBatches, PLACE_BITS, withIndex } from "../workspace/index/database.ts";
import { type Mark, marksIn, matchExpression, type Query, termMaker } from "../workspace/index/words.ts";
import type { History } from "./history.ts";

const RUNS_AT_ONCE = 50;
const BEFORE_MATCH = 40;
const MAX_EXCERPT_LENGTH = 300;

export interface RunSearch {
  query: Query;
  session: string | undefined;
  limit: number;
}

type Row = { seq: number; id: string };
/** A run, the place of the first of its texts that match, and how many do. */
export type Match = { id: string; first: number; count: number };

/** The runs in which one text holds every word of the query, newest first. */
export function searchRuns(
  root: string,
  history: History,
  search: RunSearch,
  yieldTurn: Yield,
): Promise<Hit[]> {
  const { query, session = null, limit } = search;
  return withIndex(root, yieldTurn, async (db) => {
    await refresh(db, history, yieldTurn);
    const rows = db.prepare(`
      select id, min(run_texts.rowid & ${2 ** PLACE_BITS - 1}) as first, count(*) as count
      from run_texts cross join runs on seq = run_texts.rowid >> ${PLACE_BITS}
      where run_texts match :match and (:session is null or session = :session)
      group by seq order by seq desc
    `).iterate({ match: matchExpression(query, "AND"), session }) as Iterable<Match>;
    const hits: Hit[] = [];
    for (const { id, first, count } of rows) {
      // A shared history may have been pruned from another machine.
      const run = await history.run(id);
      const hit = run && hitIn(run, { first, count }, query);
      if (hit && hits.push(hit) === limit) break;
    }
    return hits;
  });
}

async function refresh(db: DatabaseSync, history: History, yieldTurn: Yield): Promise<void> {
  let last = db.prepare("select seq, id from runs order by seq desc limit 1").get() as Row | undefined;
  const [same] = last ? await history.runsAfter(last.seq - 1, 1) : [];
  if (last && (same?.seq !== last.seq || same.run.id !== last.id)) {
    // This is not the history that was indexed.
    db.exec("begin; delete from runs; insert into run_texts (run_texts) values ('delete-all'); commit");
    last = undefined;
  }
  const open = db.prepare("select seq, id from runs where open").all() as Row[];

  async function* unindexed(): AsyncIterable<{ seq: number; run: Run }> {
    for (const { seq, id } of open) {
      const run = await history.run(id);
      removeTexts(seq);
      if (run) yield { seq, run };
    }
    for (let seq = last?.seq ?? 0, runs; (runs = await history.runsAfter(seq, RUNS_AT_ONCE)).length > 0;) {
      yield* runs;
      seq = runs.at(-1)!.seq;
    }
  }

  const removeTexts = entryRemover(db, "run_texts");
  const putRun = db.prepare("insert or replace into runs values (?, ?, ?, ?)");
  const addText = db.prepare(`insert into run_texts (rowid, terms) values ((? << ${PLACE_BITS}) + ?, ?)`);
  const terms = termMaker();
  let done = 0;
  await inBatches(db, unindexed(), ({ seq, run }) => {
    putRun.run(seq, run.id, run.session, Number(run.status === "running"));
    runTexts(run).forEach(({ text }, place) => text && addText.run(seq, place, terms(text)));
    return yieldTurn(`indexing history: ${++done} runs so far`);
  });
}

/** Undefined where the run no longer has that text. */
export function hitIn(run: Run, { first, count }: Omit<Match, "id">, query: Query): Hit | undefined {
  const text = runTexts(run)[first];
  return text && { run, ...bestLine(text, query), others: count - 1 };
}

/** The part of the line that has the most of the query's words. */
function bestLine({ text, ...where }: RunText, query: Query): Omit<Hit, "run" | "others"> {
  let [best, bestCount]: [Mark[], number] = [[], 0];
  let near: Mark[] = [];
  let end = -1;
  for (const mark of marksIn(text, query)) {
    if (mark.start > end) [near, end] = [[], lineEnd(text, mark.start)];
    near = [...near.filter(({ start }) => mark.end - start < MAX_EXCERPT_LENGTH - BEFORE_MATCH), mark];
    const count = new Set(near.map(({ term }) => term)).size;
    if (count > bestCount) [best, bestCount] = [near, count];
  }
  const first = best[0]?.start ?? 0;
  const from = Math.max(lineStart(text, first), first - BEFORE_MATCH);
  const to = Math.min(lineEnd(text, first), from + MAX_EXCERPT_LENGTH);
  const [head, tail] = [from > lineStart(text, first) ? "…" : "", to < lineEnd(text, first) ? "…" : ""];
  const excerpt = head + slice(text, from, to).trim() + tail;
  const marks = [...marksIn(excerpt, query)].map(({ start, end }): [number, number] => [start, end]);
  return { ...where, line: lineNumber(text, first), excerpt, marks };
}

/** One of the texts by which a run can be found. */
export interface RunText {
  part: "prompt" | "answer" | "command" | "arguments" | "output" | "failure";
  /** The tool call that it belongs to. */
  step?: { n: number; tool: string };
  text: string;
}

/** A run that a search has found, with the first of its texts that matched. */
export interface Hit extends Omit<RunText, "text"> {
  run: Run;
  line: number;
  /** That line, or a part of it, and the start and end of each match in there. */
  excerpt: string;
  marks: [start: number, end: number][];
  /** How many more of the run's texts match. */
  others: number;
}

/** A text keeps its place in this list while the run goes on. */
export function runTexts(run: Run): RunText[] {
  const texts: RunText[] = [
    { part: "prompt", text: run.prompt },
    { part: "answer", text: run.answer ?? "" },
    { part: "failure", text: run.failure ? `${run.failure.code}: ${run.failure.message}` : "" },
  ];
  for (const call of run.steps) {
    if (call.kind === "user") texts.push({ part: "prompt", text: call.text });
    if (call.kind !== "tool") continue;
    const { n, name: tool, action, args, output, failure } = call;
    const values = typeof args === "object" && args !== null ? Object.values(args) : [args];
    const given = values.map((value) => typeof value === "object" ? JSON.stringify(value) : String(value));
    const step = { n, tool };
    texts.push(
      { part: action.kind === "command" ? "command" : "arguments", step, text: given.join("\n") },
      { part: "output", step, text: output },
      { part: "failure", step, text: failure ? `${failure.code}: ${failure.message}` : "" },
    );
  }
  return texts;
}
