import { checkModel } from "../models/check.ts";
import type { Access } from "../models/http.ts";
import { type OllamaStatus, ollamaStatus } from "../models/providers/ollama-server.ts";
import type { Step } from "../record/schema.ts";
import { modelSettings } from "../settings/model-settings.ts";
import type { Variables } from "../settings/variables.ts";
import { thousands } from "../views/format.ts";
import { failed, ifReady, type Result, together } from "./check.ts";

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

const SLOW = "Tokens come slowly from the CPU: choose a smaller model, or lower IVRALO_CONTEXT.";

export interface OllamaUse {
  access: Access;
  /** Whether any member's model is there. */
  isNeeded: boolean;
  recentSteps(): Promise<Step[]>;
}

export async function checkOllama(
  { access, isNeeded, recentSteps }: OllamaUse,
  signal: AbortSignal,
): Promise<Result> {
  const { origin } = access.address;
  const status = await ollamaStatus(access, signal);
  if (!status) {
    const next = isNeeded ? "Start it with `ollama serve`, or check OLLAMA_HOST." : "No member needs one.";
    return { ok: !isNeeded, detail: `No Ollama answers at ${origin}. ${next}` };
  }
  const { version, loaded } = status;
  return together([
    { ok: true, detail: `Ollama ${version} at ${origin}${loaded.length > 0 ? "" : "; no model is loaded"}` },
    ...loaded.map(placement),
    ...speeds(await ifReady(recentSteps(), signal) ?? []).map((detail) => ({ ok: true, detail })),
  ]);
}

function placement({ name, gpuPercent, window }: OllamaStatus["loaded"][number]): Result {
  const share = gpuPercent === null ? "an unknown share" : `${gpuPercent}%`;
  const found = `${name}: ${share} on the GPU${window ? `, a window of ${thousands(window)} tokens` : ""}`;
  if (gpuPercent === null || gpuPercent === 100) return { ok: true, detail: found };
  return { ok: false, detail: `${found}. The other ${100 - gpuPercent}% is on the CPU. ${SLOW}` };
}

/** By Ollama's own clock, which leaves out loading the model and reading the prompt. */
function speeds(steps: Step[]): string[] {
  const sums = new Map<string, { tokens: number; seconds: number }>();
  for (const step of steps) {
    const nanoseconds = step.kind === "model" && Number(step.usage?.raw.eval_duration);
    if (!nanoseconds) continue;
    const sum = sums.getOrInsert(step.name, { tokens: 0, seconds: 0 });
    sum.tokens += step.usage?.output ?? 0;
    sum.seconds += nanoseconds / 1e9;
  }
  return [...sums].map(([model, { tokens, seconds }]) =>
    `${model} wrote ${(tokens / seconds).toFixed(1)} tokens per second in recent runs`
  );
}
