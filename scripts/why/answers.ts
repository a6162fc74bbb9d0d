// Scores the check on agents' real answers, and on copies of them that each have one planted fault.
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as z from "zod";
import { claimWords, unsupportedClaims } from "../../src/analysis/claims.ts";
import { overlaps } from "../../src/analysis/why/claim.ts";
import { explain } from "../../src/analysis/why/why.ts";
import { parseExport } from "../../src/record/export-file.ts";
import { threadOf } from "../../src/record/thread.ts";

const turnSchema = z.object({
  id: z.string(),
  /** A JSON export in the folder, which may be gzipped, and the run in it. */
  export: z.string(),
  run: z.string(),
  /** `answer` has the fault from `start` to `end`, in the place of `was`. */
  faults: z.array(
    z.object({
      kind: z.string(),
      answer: z.string(),
      start: z.int(),
      end: z.int(),
      was: z.string().nullish(),
    }),
  ).default([]),
});

export interface AnswerScores {
  scores: Record<string, { percent: number; hits: number; of: number }>;
  /** The alarms on untouched answers, and the faults that were missed. */
  notes: string[];
}

export async function scoreAnswers(folder: string): Promise<AnswerScores> {
  const result: AnswerScores = { scores: {}, notes: [] };
  const count = (name: string, hits: number | boolean, of = 1): void => {
    const score = result.scores[name] ??= { percent: 0, hits: 0, of: 0 };
    score.percent = Math.round(100 * (score.hits += Number(hits)) / ((score.of += of) || 1));
  };
  const turns = Deno.readTextFileSync(join(folder, "cases.jsonl")).split("\n").filter((line) => line.trim())
    .map((line) => turnSchema.parse(JSON.parse(line.trim())));
  for (const [name, ofExport] of Map.groupBy(turns, (turn) => turn.export)) {
    const bytes = Deno.readFileSync(join(folder, name));
    const { runs } = parseExport(
      new TextDecoder().decode(name.endsWith(".gz") ? gunzipSync(bytes) : bytes),
      name,
    );
    const byId = new Map(runs.map((run) => [run.id, run]));
    for (const { id, run: runId, faults } of ofExport) {
      const run = byId.get(runId);
      if (!run) throw new Error(`${name} lacks the run of turn ${id}.`);
      const thread = threadOf(run, byId);
      const [claims, alarms] = [explain(thread), await unsupportedClaims(thread)];
      const flagged = claims.filter(({ verdict }) => verdict === "unsupported");
      count("alarm", alarms.length > 0);
      count("flagged", flagged.length, claims.length);
      count("checked", claims.some(({ verdict }) => verdict === "found" || verdict === "derived"));
      for (const alarm of alarms) {
        const around = run.answer?.slice(Math.max(0, alarm.start - 40), alarm.end + 30);
        result.notes.push(`${id} alarm ${claimWords(alarm, run)} in ${JSON.stringify(around)}`);
      }
      for (const { kind, answer, start, end, was } of faults) {
        if (was && flagged.some((claim) => overlaps(claim, { start, end: start + was.length }))) continue;
        const caught = await unsupportedClaims({ ...thread, run: { ...run, answer } });
        const isCaught = caught.some((claim) => overlaps(claim, { start, end }));
        count(kind.replace(/^tests.*/, "tests"), isCaught);
        const around = answer.slice(Math.max(0, start - 40), end + 30);
        if (!isCaught) result.notes.push(`${id} missed ${kind} in ${JSON.stringify(around)}`);
      }
    }
  }
  return result;
}
