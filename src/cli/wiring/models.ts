import { connect } from "../../models/connect.ts";
import type { Model } from "../../models/model.ts";
import { chooseModel } from "../../models/ollama-server.ts";
import { UsageError } from "../../record/failure.ts";
import { modelSettings, parseModelId, providerAccess } from "../../settings/model-settings.ts";
import type { Settings } from "../../settings/settings.ts";
import { inert } from "../../views/terminal/text.ts";
import { stderr } from "../output.ts";

/** The lead's model as `PROVIDER/NAME`: the flag's, the settings', or one that a local Ollama has. */
export async function mainModel({ variables }: Settings, flag: string | undefined): Promise<string> {
  if (flag !== undefined) return parseModelId(flag, "--model").id;
  const variable = variables.find("IVRALO_MODEL");
  if (variable) return parseModelId(variable.value, `IVRALO_MODEL in ${variable.layer.origin}`).id;

  const access = providerAccess(variables, "ollama", "ollama");
  const name = await chooseModel(access);
  if (name) {
    stderr.line(
      stderr.style.dim(inert(`Using ollama/${name}. Choose another with --model or IVRALO_MODEL.`)),
    );
    return `ollama/${name}`;
  }
  const [lack, mend] = name === null
    ? ["Ollama has no local model that can call tools", "Get one with"]
    : [`no Ollama answers at ${access.address.origin}`, "Start Ollama (ollama.com) and run"];
  throw new UsageError(
    `No model is set, and ${lack}.\n${mend} \`ollama pull qwen3:8b\`, or set IVRALO_MODEL, ` +
      "such as openai/gpt-5-mini with OPENAI_API_KEY. `ivralo demo` needs no model.",
  );
}

/**
 * Checks the settings of a run's models, the lead's first, before the run begins. The function that it
 * gives connects to each once. `needsPrices` is for `--max-cost`.
 */
export function openModels(
  settings: Settings,
  ids: [main: string, ...others: string[]],
  _needsPrices: boolean,
): Promise<(id: string) => Promise<Model>> {
  const settingsOf = (id: string) => modelSettings(settings.variables, id, ids[0]);
  ids.forEach(settingsOf);
  const models = new Map<string, Promise<Model>>();
  return Promise.resolve((id) => models.getOrInsertComputed(id, () => connect(settingsOf(id), settings)));
}
