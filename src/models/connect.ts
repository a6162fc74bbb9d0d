import type Anthropic from "@anthropic-ai/sdk";
import type { Level } from "../settings/effort.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { Settings } from "../settings/settings.ts";
import { pricing } from "./cost.ts";
import { endpoint, isNearby } from "./http.ts";
import { listingOf } from "./listing.ts";
import type { Model } from "./model.ts";
import { chatWire } from "./providers/chat.ts";
import { transport } from "./transport.ts";
import type { Wire } from "./wire.ts";

const SILENCE_SECONDS = { hosted: 180, local: 600 };

export interface LiveModel extends Model {
  isPriced: boolean;
}

interface Choices {
  effort?: Level;
  /** What Anthropic has said of the model. */
  told?: Anthropic.ModelInfo;
}

/** Makes a model ready. It cannot fail: whatever is wrong shows in the first request, which is recorded. */
export async function connect(
  model: ModelSettings,
  settings: Settings,
  { effort, told }: Choices = {},
): Promise<LiveModel> {
  function over(wire: Wire, isLocal: boolean): Pick<Model, "id" | "url" | "encoding" | "send"> {
    const silence = model.timeoutSeconds ?? SILENCE_SECONDS[isLocal ? "local" : "hosted"];
    const { origin, pathname } = endpoint(model.address, wire.path);
    const send = transport(wire, model, silence, settings.secrets);
    return { id: model.id, url: origin + pathname, encoding: wire, send };
  }

  if (model.api === "ollama") {
    const [{ ollamaWire, inTurn, withinWindow }, { describeModel }] = await Promise.all([
      import("./providers/ollama.ts"),
      import("./providers/ollama-server.ts"),
    ]);
    const description = await describeModel(model);
    const { window, isLocal, alwaysTruncates } = description;
    const live = over(ollamaWire(model, effort, description), isLocal);
    const send = inTurn(alwaysTruncates ? withinWindow(live.send, window) : live.send);
    return { ...live, window, ...pricing(model, settings, isLocal ? "local" : null, send) };
  }

  const [wire, listing] = await Promise.all([wireFor(model, { effort, told }), listingOf(model)]);
  const live = over(wire, isNearby(model.address));
  return {
    ...live,
    window: model.window ?? (told?.max_input_tokens || listing?.window),
    ...pricing(model, settings, listing, live.send),
  };
}

async function wireFor(model: ModelSettings, { effort, told }: Choices): Promise<Wire> {
  if (model.api === "messages") {
    return (await import("./providers/anthropic.ts")).anthropicWire(model, effort, told);
  }
  if (model.api === "responses") {
    return (await import("./providers/responses.ts")).responsesWire(model, effort);
  }
  return chatWire(model, effort);
}
