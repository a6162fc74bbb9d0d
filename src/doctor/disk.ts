import { statfsSync } from "node:fs";
import { join } from "../record/path.ts";
import type { Health } from "../store/health.ts";
import { size } from "../views/format.ts";
import { dataFolder, entryAt } from "../workspace/root.ts";
import { ifAtHand, type Result } from "./check.ts";

const LEAST_FREE_BYTES = 2 * 1024 ** 3;

export async function checkDisk(
  root: string,
  health: Promise<Health | undefined>,
  signal: AbortSignal,
): Promise<Result> {
  const history = await ifAtHand(health, signal);
  const { bavail, bsize } = statfsSync(root);
  const free = bavail * bsize;
  const taken = `history, index and exports take ${size(bytesAt(dataFolder(root)))}`;
  const database = history ? `; the database is ${size(history.bytes)}` : "";
  const found = `${size(free)} free; ${taken}${database}`;
  if (free >= LEAST_FREE_BYTES) return { ok: true, detail: found };
  return {
    ok: false,
    detail: `${found}\nThat is ${size(LEAST_FREE_BYTES - free)} short of ${size(LEAST_FREE_BYTES)}. ` +
      "Make room; `ivralo prune --older-than 30d` shows which old runs could go.",
  };
}

function bytesAt(path: string): number {
  const entry = entryAt(path);
  if (!entry?.isDirectory) return entry?.size ?? 0;
  return [...Deno.readDirSync(path)].reduce((sum, { name }) => sum + bytesAt(join(path, name)), 0);
}
