// Prices and windows: the table of genai-prices, and a supplement for the models that it lacks.
import type { ModelInfo } from "@pydantic/genai-prices";
import type { Usage } from "../record/schema.ts";
import { isNearby } from "./http.ts";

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
const GEMINI_WINDOW = 1_048_576;

/**
 * Dollars per million tokens, as the catalogue of @earendil-works/pi-ai 1.12 reports them. OpenAI's rates
 * rise above 272,000 tokens of input, so its windows here end at that size.
 */
const SUPPLEMENT: [id: string, window: number, input: number, read: number, write: number, output: number][] =
  [
    ["claude-sonnet-5-6", 1_000_000, 2, 0.1, 2.5, 10],
    ["claude-opus-5-6", 1_000_000, 4, 0.2, 5, 20],
    ["claude-fable-5-2", 1_000_000, 8, 0.2, 10, 40],
    ["gpt-6.1-terra", 400_000, 1, 0.05, 1.25, 5],
    ["gpt-6.2-sol", 400_000, 2, 0.1, 2.5, 10],
    ["gpt-6.2-astra", 400_000, 8, 0.4, 10, 40],
    ["gpt-6.3-astra", 400_000, 8, 0.4, 10, 40],
    ["gemini-4-carbon", GEMINI_WINDOW, 4, 0.2, 4, 20],
    ["gemini-4-neon", GEMINI_WINDOW, 3, 0.15, 3, 15],
    ["gemini-4-hydrogen", GEMINI_WINDOW, 1.5, 0.075, 1.5, 7.5],
  ];

/** OpenRouter puts the maker before a name, and writes Claude's versions with a dot. */
function supplementFor(name: string): ModelInfo[] {
  const plain = (id: string): string => id.toLowerCase().replace(/^.*\//, "").replaceAll(".", "-");
  return SUPPLEMENT.filter(([id]) => plain(id) === plain(name)).map((
    [id, window, input, read, write, output],
  ) => ({
    id,
    match: { contains: "" },
    context_window: window,
    prices: { input_mtok: input, cache_read_mtok: read, cache_write_mtok: write, output_mtok: output },
  }));
}

/** Loading the table takes as long as a whole short run, so it is left alone for a model that it cannot have. */
export async function listingOf(
  { provider, name, address }: { provider: string; name: string; address: URL },
): Promise<Listing | null> {
  const isProvidersOwn = provider === "openrouter" || CLOSED_MODEL.test(name);
  if (!isProvidersOwn && isNearby(address)) return null;

  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const host = findProvider({ providerApiUrl: address.origin + address.pathname });
  const providerId = host?.id ?? (isProvidersOwn ? provider : undefined);
  // Without a provider the table guesses by the name, and gives an open model some host's price.
  if (!providerId) return null;
  const source = calcPrice({}, name, { providerId })
    ? { providerId }
    : { provider: { id: providerId, name: providerId, api_pattern: "", models: supplementFor(name) } };
  const listed = calcPrice({}, name, source)?.model;
  if (!listed) return null;

  const window = listed.context_window ??
    (/\bgemini-.*\bpro(-preview)?$/.test(listed.id) ? GEMINI_WINDOW : undefined);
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
      return calcPrice(tokens, name, source)?.total_price ?? null;
    },
  };
}
