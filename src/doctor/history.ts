import type { Health } from "../store/health.ts";
import { plural } from "../views/format.ts";
import type { Result } from "./check.ts";

export function describeHistory(health: Health | undefined): Result {
  if (!health) return { ok: true, detail: "None yet; a run creates it." };
  const { place, format, runs, isFullyChecked } = health;
  const state = isFullyChecked ? "intact" : "no damage in the part that there was time to check";
  return { ok: true, detail: `${plural(runs, "run")} in ${place}, format ${format}: ${state}` };
}
