import { statfsSync } from "node:fs";
import { entryAt } from "../base/files.ts";
import { join } from "../base/path.ts";
import { sum } from "../record/message.ts";
import type { Health } from "../store/health.ts";
import { plural, size } from "../views/format.ts";
import { dataFolder, privateFolder } from "../workspace/paths.ts";
import { ifReady, type Result } from "./check.ts";

const MIN_FREE_BYTES = 2 * 1024 ** 3;

export async function checkDisk(
  root: string,
  health: Promise<Health | undefined>,
  signal: AbortSignal,
): Promise<Result> {
  const history = await ifReady(health, signal);
  const { bavail, bsize } = statfsSync(root);
  const free = bavail * bsize;
  const taken = `history, index and exports take ${
    size(sum([...new Set([dataFolder(root), privateFolder(root)])], bytesAt))
  }`;
  const database = history ? `; the database is ${size(history.bytes)}` : "";
  const found = `${size(free)} free; ${taken}${database}`;
  if (free >= MIN_FREE_BYTES) return { ok: true, detail: found };
  return {
    ok: false,
    detail: `${found}\nThat is ${size(MIN_FREE_BYTES - free)} short of ${size(MIN_FREE_BYTES)}. ` +
      "Make room; `ivralo prune --older-than 30d` shows which old runs could go.",
  };
}

function bytesAt(path: string): number {
  const entry = entryAt(path);
  if (!entry?.isDirectory) return entry?.size ?? 0;
  return [...Deno.readDirSync(path)].reduce((sum, { name }) => sum + bytesAt(join(path, name)), 0);
}

export function describeHistory(health: Health | undefined): Result {
  if (!health) return { ok: true, detail: "None yet; a run creates it." };
  const { place, format, runs, isFullyChecked } = health;
  const state = isFullyChecked ? "intact" : "no damage in the part that there was time to check";
  return { ok: true, detail: `${plural(runs, "run")} in ${place}, format ${format}: ${state}` };
}
