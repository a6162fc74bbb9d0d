// What a schema cannot check in runs that come from a file: that their parts fit together.
import * as z from "zod";
import type { SentRequest } from "./model-step.ts";
import { BODY_TAIL } from "./request.ts";
import type { Run, Step } from "./run.ts";

const DEEPEST_NESTING = 500;

const toolsSchema = z.array(z.object({ name: z.string() }));
const headSchema = z.object({ tools: z.array(z.object({})).optional() });

/** The first thing that is wrong with runs that should be oldest first, in words. */
export function findFlaw(runs: Run[]): string | undefined {
  const ids = new Set(runs.map(({ id }) => id));
  const before = new Map<string, Run>();
  for (const run of runs) {
    const name = `run ${run.id.slice(0, 8)}`;
    if (before.has(run.id)) return `${name} is there twice`;
    if (run.follows && ids.has(run.follows) && !before.has(run.follows)) return `${name} follows a later run`;
    for (const [i, step] of run.steps.entries()) {
      const flaw = step.n === i + 1 ? stepFlaw(step, run, before) : `is numbered ${step.n}`;
      if (flaw) return `step ${i + 1} of ${name} ${flaw}`;
    }
    before.set(run.id, run);
  }
}

function stepFlaw(step: Step, run: Run, before: Map<string, Run>): string | undefined {
  const parent = step.parent !== null && step.parent < step.n ? run.steps[step.parent - 1] : undefined;
  const isPlaced = step.n === 1
    ? step.kind === "member" && step.parent === null
    : parent?.kind === (step.kind === "member" ? "tool" : "member");
  if (!isPlaced) return "has a wrong parent";
  const from = step.failure?.from;
  if (from !== undefined && !run.steps[from - 1]) return "has the failure of a step that is not there";
  if (isDeeperThan(step, DEEPEST_NESTING)) return `is nested more than ${DEEPEST_NESTING} deep`;
  const members = step.kind === "member" ? [step, ...step.team ?? []] : [];
  if (members.some(({ tools }) => !isJson(tools, toolsSchema))) return "has a damaged list of tools";
  if (step.kind !== "model") return undefined;

  const { head, base } = step.request;
  if (!isJson(head + BODY_TAIL, headSchema)) return "has a damaged request";
  if (!base) return undefined;
  const built = base.run ? before.get(base.run)?.steps[base.step - 1] : run.steps[base.step - 1];
  const isEarlier = built?.kind === "model" && (base.run !== undefined || built.n < step.n);
  if (!isEarlier || base.kept > messageCount(built.request)) return "builds on a request that is not there";
}

function messageCount({ base, added }: SentRequest): number {
  return (base?.kept ?? 0) + added.length;
}

function isJson(text: string, schema: z.ZodType): boolean {
  try {
    const value = JSON.parse(text);
    return !isDeeperThan(value, DEEPEST_NESTING) && schema.safeParse(value).success;
  } catch {
    return false;
  }
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}
