import { checkModel } from "../models/check.ts";
import { modelSettings } from "../settings/model-settings.ts";
import type { Variables } from "../settings/variables.ts";
import { failed, type Result, together } from "./check.ts";

/** A model that is set up wrongly does not hide the others. */
export async function checkModels(
  variables: Variables,
  lead: string,
  others: string[],
  signal: AbortSignal,
): Promise<Result> {
  const check = async (id: string): Promise<Result> =>
    await checkModel(modelSettings(variables, id, lead), signal);
  return together(await Promise.all([...new Set([lead, ...others])].map((id) => check(id).catch(failed))));
}
