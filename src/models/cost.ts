import type { ModelStep, Usage } from "../record/schema.ts";
import { isServedBy, type ModelSettings } from "../settings/model-settings.ts";
import type { Config, Settings } from "../settings/settings.ts";
import { isNearby } from "./http.ts";
import type { Model } from "./model.ts";

/** What Anthropic and OpenAI charge for writing to their cache, over the price of input. */
const CACHE_WRITE_FACTOR = 1.25;

/** Prices each request by itself: from the user's `prices`, the provider's own bill, or the table. */
export function pricing(
  model: ModelSettings,
  { config }: Pick<Settings, "config">,
  listing: Listing | "local" | null,
): Pick<Model, "cost"> & { isPriced: boolean } {
  const id = model.id.toLowerCase();
  const own = Object.entries(config.prices).findLast(([name]) => name.trim().toLowerCase() === id)?.[1];
  const isBilled = isServedBy("openrouter", model);

  function cost(usage: Usage | undefined): ModelStep["cost"] {
    if (own) return usage ? ownCost(usage, own) : null;
    if (listing === "local") return listing;
    if (!usage) return null;
    return (isBilled ? billedCost(usage) : undefined) ?? listing?.cost(usage) ?? null;
  }
  return { cost: (usage) => Promise.resolve(cost(usage)), isPriced: Boolean(own || listing || isBilled) };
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

// The table of prices and windows. Loading it takes as long as a whole short run, so it is left alone
// for a model that it cannot have.
/** What the table says of a model. */
export interface Listing {
  /** How many tokens a request may hold. */
  window: number | undefined;
  /** In dollars. Rates change with a request's size and date, so each is priced by itself. */
  cost(usage: Usage): number | null;
}

/** Models that only their maker can run. Any other address that serves one is a gateway to it. */
const CLOSED_MODEL = /^(ft:)?(gpt-\d|chatgpt|o\d|codex-|claude-|gemini-)/i;
/** OpenAI's models from GPT-5 on list a window of which this much is kept for the reply. */
const OPENAI_REPLY_TOKENS = 128_000;
const MIN_SHARED_WINDOW = 400_000;

export async function listingOf({ provider, name, address }: ModelSettings): Promise<Listing | null> {
  const isProvidersOwn = provider === "openrouter" || CLOSED_MODEL.test(name);
  if (!isProvidersOwn && isNearby(address)) return null;

  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const host = findProvider({ providerApiUrl: address.origin + address.pathname });
  const providerId = host?.id ?? (isProvidersOwn ? provider : undefined);
  // Without a provider the table guesses by the name, and gives an open model some host's price.
  const listed = providerId && calcPrice({}, name, { providerId })?.model;
  if (!listed) return null;

  const window = listed.context_window;
  const isShared = window && window >= MIN_SHARED_WINDOW && /\bgpt-[5-9]/.test(listed.id);
  return {
    window: isShared ? window - OPENAI_REPLY_TOKENS : window,
    cost({ input, cacheRead = 0, cacheWrite = 0, output }) {
      const tokens = {
        input_tokens: input,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(tokens, name, { providerId })?.total_price ?? null;
    },
  };
}
