import * as z from "zod";
import { UsageError } from "./failure.ts";
import { type Run, runSchema } from "./run.ts";

const FORMAT = "ivralo";
const VERSION = 1;

const exportSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  /** The run that the export was asked for. */
  run: z.string(),
  /** A session's runs, oldest first. */
  runs: z.array(runSchema),
});

export type ExportFile = z.infer<typeof exportSchema>;

export function exportFile(run: string, runs: Run[]): ExportFile {
  return { format: FORMAT, version: VERSION, run, runs };
}

export function parseExportFile(text: string, path: string): ExportFile {
  try {
    return exportSchema.parse(JSON.parse(text));
  } catch {
    throw new UsageError(`${path} is not a JSON export of ivralo's.`);
  }
}
