import type { ModelStep, Usage } from "../record/schema.ts";
import { isServedBy, type ModelSettings } from "../settings/model-settings.ts";
import type { Config, Settings } from "../settings/settings.ts";
import type { Listing } from "./listing.ts";
import type { Model } from "./model.ts";

/** What Anthropic and OpenAI charge for writing to their cache, over the price of input. */
const CACHE_WRITE_FACTOR = 1.25;

/** Prices each request by itself: from the user's `prices`, the provider's own bill, or the table. */
export function pricing(
  model: ModelSettings,
  { config }: Pick<Settings, "config">,
  listing: Listing | "local" | null,
  send: Model["send"],
): Pick<Model, "cost" | "send"> & { isPriced: boolean } {
  const id = model.id.toLowerCase();
  const own = Object.entries(config.prices).findLast(([name]) => name.trim().toLowerCase() === id)?.[1];
  const isBilled = isServedBy("openrouter", model);

  function cost(usage: Usage | undefined): ModelStep["cost"] {
    if (own) return usage ? ownCost(usage, own) : null;
    if (listing === "local") return listing;
    if (!usage) return null;
    return (isBilled ? billedCost(usage) : undefined) ?? listing?.cost(usage) ?? null;
  }

  /** By the rates alone, since a bill does not say what else a request might have cost. */
  function uncachedCost(usage: Usage): number | undefined {
    const paid = cost({ ...usage, raw: {} });
    const ifCached = cost({ ...usage, raw: {}, cacheRead: usage.input, cacheWrite: 0 });
    return typeof paid === "number" && typeof ifCached === "number" ? paid - ifCached : undefined;
  }

  return {
    async send(...request) {
      const exchange = await send(...request);
      if (exchange.usage) exchange.usage.uncachedCost = uncachedCost(exchange.usage);
      return exchange;
    },
    cost: (usage) => Promise.resolve(cost(usage)),
    isPriced: Boolean(own || listing || isBilled),
  };
}

/** For a run with a cost limit: a reply that cannot be priced ends it, as the limit would never be reached. */
export function alwaysCounted<M extends Model>(model: M): M {
  const message = `${model.id} sent no usage that can be priced, so --max-cost cannot be kept. ` +
    "Limit the run with --max-steps instead.";
  const send: Model["send"] = async (...request) => {
    const exchange = await model.send(...request);
    const { failure, reply, usage } = exchange;
    if (failure || await model.cost(usage) !== null) return exchange;
    return {
      ...exchange,
      reply: reply && { ...reply, calls: [] },
      failure: { code: "RESOURCE_EXHAUSTED", message },
    };
  };
  return { ...model, send };
}

function ownCost(
  { input, cacheRead = 0, cacheWrite = 0, output }: Usage,
  price: Config["prices"][string],
): number {
  const atInputPrice = input - cacheRead - cacheWrite + cacheWrite * CACHE_WRITE_FACTOR;
  return (atInputPrice * price.input + cacheRead * (price.cached_input ?? price.input) +
    output * price.output) / 1e6;
}

/** OpenRouter's figure. With the user's own key for a provider it is only a fee, and the rest is given apart. */
function billedCost({ raw }: Usage): number | undefined {
  const details = raw.cost_details as { upstream_inference_cost?: unknown } | null | undefined;
  const upstream = raw.is_byok ? Number(details?.upstream_inference_cost) || 0 : 0;
  return typeof raw.cost === "number" && raw.cost >= 0 ? raw.cost + upstream : undefined;
}
