// Other agents' logs: finding them, and reading them as runs. This file is the folder's interface.
import { attempt, failureOf, UsageError } from "../base/errors.ts";
import { resolve } from "../base/path.ts";
import type { Run } from "../record/schema.ts";
import { buildRuns } from "./build.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { headsOf, logFile } from "./log-files.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import type { LogFile, Search } from "./transcript.ts";

const IMPORTERS = { codex, pi, opencode, gemini, claude };

export type Agent = keyof typeof IMPORTERS;

export const AGENTS = Object.keys(IMPORTERS) as Agent[];

/** One session of another agent's. */
export interface Log extends LogFile {
  agent: Agent;
}

export function titleOf(agent: Agent): string {
  return IMPORTERS[agent].title;
}

/**
 * The sessions that were started in a workspace or beneath it, the last used first. A file is opened only when
 * the caller has taken all that are newer. A session may have no runs. With `onError`, an agent whose logs cannot
 * be listed does not hide the others'.
 */
export async function findLogs(
  agents: Agent[],
  search: Search,
  onError?: (error: unknown) => void,
): Promise<IteratorObject<Log, undefined>> {
  const candidates: Log[] = [];
  for (const agent of agents) {
    const found = await explained(`${titleOf(agent)}'s logs`, () => IMPORTERS[agent].candidates(search))
      .catch(onError);
    for (const log of found ?? []) candidates.push({ ...log, agent });
  }
  return candidates.sort((a, b) => b.modifiedAt - a.modifiedAt).values().filter((log) => {
    const { belongsTo } = IMPORTERS[log.agent];
    return !belongsTo || attempt(() => belongsTo(log, search.root));
  });
}

/** The log at a path, told by what it holds. Undefined for any other file. */
export function logAt(path: string): Promise<Log | undefined> {
  return explained(path, () => {
    const log = logFile(resolve(path));
    if (!log) return undefined;
    for (const head of headsOf(log.path)) {
      const agent = AGENTS.find((each) => IMPORTERS[each].recognises(head));
      if (agent) return { ...log, agent };
    }
  });
}

/**
 * A session's runs, oldest first, with paths relative to the workspace `root`. A fork's copy of a run has the
 * same id as the original. Nothing is masked yet: pass what is shown, stored or sent through `redactor`.
 */
export async function readRuns(log: Log, root: string): Promise<Run[]> {
  const importer = IMPORTERS[log.agent];
  return buildRuns(log.agent, importer, await explained(log.path, () => importer.read(log, root)), root);
}

/** Gives requests their cost at the vendor's list prices, where the log has none. The table is slow to load. */
export async function addListPrices(agent: Agent, runs: Run[]): Promise<void> {
  const { vendor } = IMPORTERS[agent];
  const unpriced = runs.flatMap(({ steps }) => steps).filter((step) => step.kind === "model")
    .filter(({ cost }) => cost === null);
  if (!vendor || unpriced.length === 0) return;
  const { listingOf } = await import("../models/listing.ts");
  for (const [name, steps] of Map.groupBy(unpriced, ({ name }) => name)) {
    // At an address that is nobody's, only the vendors' own models have a price.
    const listing = await listingOf({ provider: vendor, name, address: new URL("http://localhost") });
    for (const step of steps) step.cost = attempt(() => listing?.cost(step.usage!)) ?? null;
  }
}

async function explained<T>(what: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    // What the system refuses, or a damaged file causes, has a code. Anything else is a bug.
    if (!(error instanceof Error && "code" in error)) throw error;
    throw new UsageError(`Cannot read ${what}: ${failureOf(error).message}`);
  }
}
