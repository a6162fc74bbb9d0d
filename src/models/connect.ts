import type { ModelSettings } from "../settings/model-settings.ts";
import type { Settings } from "../settings/settings.ts";
import { listingOf, pricing } from "./cost.ts";
import { endpoint, isNearby } from "./http.ts";
import type { Model } from "./model.ts";
import { chatWire } from "./providers/chat.ts";
import { transport } from "./transport.ts";
import type { Wire } from "./wire.ts";

const SILENCE_SECONDS = { hosted: 180, local: 600 };

export interface LiveModel extends Model {
  isPriced: boolean;
}

/** Makes a model ready. It cannot fail: whatever is wrong shows in the first request, which is recorded. */
export async function connect(model: ModelSettings, settings: Settings): Promise<LiveModel> {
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
    const { window, isLocal, alwaysTruncates } = await describeModel(model);
    const live = over(ollamaWire(model, window), isLocal);
    const send = inTurn(alwaysTruncates ? withinWindow(live.send, window) : live.send);
    return { ...live, send, window, ...pricing(model, settings, isLocal ? "local" : null) };
  }

  const [wire, listing] = await Promise.all([wireFor(model), listingOf(model)]);
  return {
    ...over(wire, isNearby(model.address)),
    window: model.window ?? listing?.window,
    ...pricing(model, settings, listing),
  };
}

async function wireFor(model: ModelSettings): Promise<Wire> {
  if (model.api === "messages") return (await import("./providers/anthropic.ts")).anthropicWire(model);
  if (model.api === "responses") return (await import("./providers/responses.ts")).responsesWire(model);
  return chatWire(model);
}
