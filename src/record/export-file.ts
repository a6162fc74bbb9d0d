// The JSON export: whole runs, as history holds them, for another machine to read.
import * as z from "zod";
import type { Conversation } from "./conversation.ts";
import { UsageError } from "./failure.ts";
import { findFlaw } from "./flaws.ts";
import { runSchema } from "./run.ts";

const FORMAT = "ivralo";
const VERSION = 1;

const labelSchema = z.object({ format: z.literal(FORMAT), version: z.int().positive() });

const exportSchema = labelSchema.extend({
  /** The run that the export was asked for. */
  run: z.string(),
  /** A session's runs and all that they follow, oldest first. */
  runs: z.array(runSchema),
});

/** The file's text, in pieces. Each step has a line to itself, so that two exports can be compared. */
export function* exportText({ run, runs }: Conversation): Generator<string> {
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

export function parseExport(text: string, path: string): Conversation {
  const refuse = (cause: string): UsageError => new UsageError(`${path} ${cause}`);
  const inconsistent = (flaw: string): UsageError =>
    refuse(`is inconsistent: ${flaw}. Export the run again.`);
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

  const { data, error } = exportSchema.safeParse(value);
  if (!data) throw inconsistent(`${z.core.toDotPath(error.issues[0]?.path ?? [])} is missing or wrong`);
  const run = data.runs.find(({ id }) => id === data.run);
  if (!run) throw inconsistent("it does not hold the run that it names");
  const flaw = findFlaw(data.runs);
  if (flaw) throw inconsistent(flaw);
  return { run, runs: data.runs };
}
