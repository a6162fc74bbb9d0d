// The JSON export: whole runs, as history holds them, for another machine to read.
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { isDeeperThan } from "./call.ts";
import { BODY_TAIL } from "./request.ts";
import type { Run, SentRequest, Step } from "./schema.ts";
import { memberStepSchema, modelStepSchema, runSchema, toolStepSchema } from "./schema.ts";
import type { ExportedRuns } from "./thread.ts";
import { upgradeStep } from "./upgrade.ts";

const FORMAT = "ivralo";
const VERSION = 2;

const labelSchema = z.object({ format: z.literal(FORMAT), version: z.int().positive() });

const exportSchema = labelSchema.extend({
  /** The run that the export was asked for. */
  run: z.string(),
  /** A session's runs and all that they follow, oldest first. */
  runs: z.array(runSchema),
});
const format1Step = z.discriminatedUnion("kind", [
  memberStepSchema,
  modelStepSchema,
  toolStepSchema.omit({ action: true }),
]);
const format1Schema = exportSchema.extend({
  runs: z.array(runSchema.extend({ steps: z.array(format1Step.transform(upgradeStep)) })),
});

/** The file's text, in pieces. Each step has a line to itself, so that two exports can be compared. */
export function* exportText({ run, runs }: ExportedRuns): Generator<string> {
  const opened = (fields: object, list: string): string =>
    `${JSON.stringify(fields).slice(0, -1)},"${list}":[`;
  yield opened({ format: FORMAT, version: VERSION, run: run.id }, "runs");
  for (const [i, { steps, ...fields }] of runs.entries()) {
    yield `${i > 0 ? "," : ""}\n${opened(fields, "steps")}`;
    for (const step of steps) yield `${step.n > 1 ? "," : ""}\n${JSON.stringify(step)}`;
    yield "\n]}";
  }
  yield "\n]}\n";
}

export function parseExport(text: string, path: string): ExportedRuns {
  const refuse = (cause: string): UsageError => new UsageError(`${path} ${cause}`);
  const inconsistent = (problem: string): UsageError =>
    refuse(`is inconsistent: ${problem}. Export the run again.`);
  const foreign = "is not a JSON export of ivralo's. `ivralo export --format json` makes one.";

  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    if (!text.trim()) throw refuse("is empty. Copy or export it again.");
    const beginsWell = new RegExp(`^\\s*\\{\\s*"format"\\s*:\\s*"${FORMAT}"`).test(text);
    throw refuse(
      beginsWell ? "is cut off or damaged: it is not valid JSON. Copy or export it again." : foreign,
    );
  }
  const version = labelSchema.safeParse(value).data?.version;
  if (version === undefined) throw refuse(foreign);
  if (version > VERSION) {
    throw refuse(
      `is from a newer ivralo (format version ${version}; this one reads ${VERSION}). Upgrade ivralo.`,
    );
  }

  const { data, error } = (version === 1 ? format1Schema : exportSchema).safeParse(value);
  if (!data) throw inconsistent(`${z.core.toDotPath(error.issues[0]?.path ?? [])} is missing or wrong`);
  const run = data.runs.find(({ id }) => id === data.run);
  if (!run) throw inconsistent("it does not hold the run that it names");
  const problem = validateRuns(data.runs);
  if (problem) throw inconsistent(problem);
  return { run, runs: data.runs };
}

// What a schema cannot check in runs that come from a file: that their parts fit together.
const MAX_NESTING = 500;

const toolsSchema = z.array(z.object({ name: z.string() }));
const headSchema = z.object({ tools: z.array(z.object({})).optional() });

/** The first thing that is wrong with runs that should be oldest first, in words. */
function validateRuns(runs: Run[]): string | undefined {
  const ids = new Set(runs.map(({ id }) => id));
  const before = new Map<string, Run>();
  for (const run of runs) {
    const name = `run ${run.id.slice(0, 8)}`;
    if (before.has(run.id)) return `${name} is there twice`;
    if (run.follows && ids.has(run.follows) && !before.has(run.follows)) return `${name} follows a later run`;
    for (const [i, step] of run.steps.entries()) {
      const problem = step.n === i + 1 ? validateStep(step, run, before) : `is numbered ${step.n}`;
      if (problem) return `step ${i + 1} of ${name} ${problem}`;
    }
    before.set(run.id, run);
  }
}

function validateStep(step: Step, run: Run, before: Map<string, Run>): string | undefined {
  const parent = step.parent !== null && step.parent < step.n ? run.steps[step.parent - 1] : undefined;
  const isPlaced = step.n === 1
    ? step.kind === "member" && step.parent === null
    : parent?.kind === (step.kind === "member" ? "tool" : "member");
  if (!isPlaced) return "has a wrong parent";
  const from = step.failure?.from;
  if (from !== undefined && !run.steps[from - 1]) return "has the failure of a step that is not there";
  if (isDeeperThan(step, MAX_NESTING)) return `is nested more than ${MAX_NESTING} deep`;
  const members = step.kind === "member" ? [step, ...step.team ?? []] : [];
  if (members.some(({ tools }) => !isJson(tools, toolsSchema))) return "has a damaged list of tools";
  if (step.kind !== "model" || !step.request) return undefined;

  const { head, base } = step.request;
  if (!isJson(head + BODY_TAIL, headSchema)) return "has a damaged request";
  if (!base) return undefined;
  const built = base.run ? before.get(base.run)?.steps[base.step - 1] : run.steps[base.step - 1];
  const isEarlier = built?.kind === "model" && (base.run !== undefined || built.n < step.n);
  if (!isEarlier || !built.request || base.kept > messageCount(built.request)) {
    return "builds on a request that is not there";
  }
}

function messageCount({ base, added }: SentRequest): number {
  return (base?.kept ?? 0) + added.length;
}

function isJson(text: string, schema: z.ZodType): boolean {
  try {
    const value = JSON.parse(text);
    return !isDeeperThan(value, MAX_NESTING) && schema.safeParse(value).success;
  } catch {
    return false;
  }
}
