// The table of prices and windows. Loading it takes as long as a whole short run, so it is left alone
// for a model that it cannot have.
import type { Usage } from "../record/model-step.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import { isNearby } from "./http.ts";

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
const SMALLEST_SHARED_WINDOW = 400_000;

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
  const isShared = window && window >= SMALLEST_SHARED_WINDOW && /\bgpt-[5-9]/.test(listed.id);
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
