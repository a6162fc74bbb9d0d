import { isLoopback } from "../settings/address.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { Settings } from "../settings/settings.ts";
import { chatWire } from "./chat.ts";
import type { Model } from "./model.ts";
import { ollamaWire } from "./ollama.ts";
import { describeModel } from "./ollama-server.ts";
import { transport } from "./transport.ts";
import type { Wire } from "./wire.ts";

const SILENCE_SECONDS = { hosted: 180, local: 600 };

/** Makes a model ready. It cannot fail: whatever is wrong shows in the first request, which is recorded. */
export async function connect(model: ModelSettings, { secrets }: Settings): Promise<Model> {
  function over(wire: Wire, isLocal: boolean): Pick<Model, "id" | "url" | "encoding" | "send"> {
    const silence = model.timeoutSeconds ?? SILENCE_SECONDS[isLocal ? "local" : "hosted"];
    const url = wire.url.origin + wire.url.pathname;
    return { id: model.id, url, encoding: wire, send: transport(wire, model, silence, secrets) };
  }

  if (model.provider === "ollama") {
    const { window, isLocal } = await describeModel(model);
    const live = over(ollamaWire(model, window), isLocal);
    return {
      ...live,
      window,
      send: inTurn(live.send),
      cost: () => Promise.resolve(isLocal ? "local" : null),
    };
  }
  return {
    ...over(chatWire(model), isLoopback(model.address)),
    window: model.window,
    cost: () => Promise.resolve(null),
  };
}

let ollamaQueue: Promise<unknown> = Promise.resolve();

/** Ollama makes a second request wait in silence, which would count towards its timeout. */
function inTurn(send: Model["send"]): Model["send"] {
  return (...request) => {
    const exchange = ollamaQueue.then(() => send(...request));
    ollamaQueue = exchange;
    return exchange;
  };
}
