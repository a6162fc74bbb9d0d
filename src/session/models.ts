import { attempt, UsageError } from "../base/errors.ts";
import { connect, type LiveModel } from "../models/connect.ts";
import { alwaysCounted } from "../models/cost.ts";
import type { Model } from "../models/model.ts";
import { askAnthropic } from "../models/providers/claude.ts";
import { chooseModel } from "../models/providers/ollama-server.ts";
import type { Run } from "../record/schema.ts";
import { type Effort, EFFORTS, levelOf } from "../settings/effort.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { modelSettings, parseModelId, providerAccess } from "../settings/model-settings.ts";
import type { Settings } from "../settings/settings.ts";
import type { Project } from "./project.ts";

/** The lead's model as `PROVIDER/NAME`, where the flag or the settings name one. */
export function namedModel({ variables }: Settings, flag: string | undefined): string | undefined {
  if (flag !== undefined) return parseModelId(flag, "--model").id;
  const variable = variables.find("IVRALO_MODEL");
  return variable && parseModelId(variable.value, `IVRALO_MODEL in ${variable.layer.origin}`).id;
}

/** The lead's model: the named one, or that of the run that it follows, or else one that a local Ollama has. */
export async function mainModel(
  project: Project,
  settings: Settings,
  flag: string | undefined,
  follows?: Run,
): Promise<string> {
  const named = namedModel(settings, flag);
  if (named) return named;
  const announced = (id: string): string => {
    project.emit({ type: "notice", text: `Using ${id}. Choose another with --model or IVRALO_MODEL.` });
    return id;
  };

  // The demo's run has a recording for its model, which is no provider's.
  const lead = follows?.steps[0];
  const kept = lead?.kind === "member" && attempt(() => parseModelId(lead.model, "").id);
  if (kept) return announced(kept);

  const access = providerAccess(settings.variables, "ollama", "ollama");
  const name = await chooseModel(access);
  if (name) return announced(`ollama/${name}`);
  const [lack, advice] = name === null
    ? ["Ollama has no local model that can call tools", "Get one with"]
    : [`no Ollama answers at ${access.address.origin}`, "Start Ollama (ollama.com) and run"];
  throw new UsageError(
    `No model is set, and ${lack}.\n${advice} \`ollama pull qwen3:8b\`, or set IVRALO_MODEL, ` +
      "such as openai/gpt-6-luna with OPENAI_API_KEY. `ivralo demo` needs no model.",
  );
}

/** The lead's effort, where the flag or the settings name one. */
export function leadEffort({ variables, config }: Settings, flag?: Effort): Effort | undefined {
  const parse = (value: string): Effort | undefined => EFFORTS.find((each) => each === value.toLowerCase());
  return flag ?? config.team.lead?.effort ??
    variables.read("IVRALO_EFFORT", `one of ${EFFORTS.join(", ")}`, parse);
}

/**
 * Checks the settings of a run's models, the lead's first, before the run begins. The function that it
 * gives connects to each once for each effort. `needsPrices` is for `--max-cost`.
 */
export async function openModels(
  settings: Settings,
  ids: [main: string, ...others: string[]],
  needsPrices: boolean,
): Promise<(id: string, effort?: string) => Promise<Model>> {
  await settings.requireTrust(ids[0]);
  const settingsOf = (id: string): ModelSettings =>
    modelSettings(settings.variables, id, ids[0], originOf(id, settings));
  ids.forEach(settingsOf);
  const models = new Map<string, Promise<LiveModel>>();
  const open = (id: string, effort?: string): Promise<LiveModel> =>
    models.getOrInsertComputed(`${effort} ${id}`, async () => {
      const model = settingsOf(id);
      const told = model.api === "messages" ? await askAnthropic(model) : undefined;
      return connect(model, settings, { effort: levelOf(effort), told });
    });
  for (const id of needsPrices ? ids : []) {
    if ((await open(id)).isPriced) continue;
    throw new UsageError(
      `--max-cost needs a price for ${id}. Give it in ivralo.json, in dollars per million tokens:\n` +
        `  "prices": { "${id}": { "input": 0.5, "output": 2 } }`,
    );
  }
  return needsPrices ? async (id, effort) => alwaysCounted(await open(id, effort)) : open;
}

function originOf(id: string, { config }: Settings): string | undefined {
  for (const [name, { model, file }] of Object.entries(config.team)) {
    const origin = `${file}: team.${name}.model`;
    if (model && parseModelId(model, origin).id === id) return origin;
  }
}
