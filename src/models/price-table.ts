// The table of prices and windows. Loading it takes as long as a whole short run, so what it says of a
// model is remembered in the user's cache folder, and it is loaded only to price a model that it has.
import { dirname, join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import type { Usage } from "../record/model-step.ts";
import { homeFolder } from "../settings/folders.ts";
import type { ModelSettings } from "../settings/model-settings.ts";
import type { Settings } from "../settings/settings.ts";

/** What the table says of a model that it has. */
export interface Listing {
  providerId: string;
  /** How many tokens a request may hold. */
  window?: number;
}

/** Long enough for a request to be on its way, as loading holds everything else up. */
const LOAD_AFTER_MS = 300;
/** The part of their window that OpenAI's large models keep for the reply. */
const OPENAI_REPLY_TOKENS = 128_000;

const table = (): Promise<typeof import("@pydantic/genai-prices")> => import("@pydantic/genai-prices");

export function loadTableSoon(): void {
  Deno.unrefTimer(setTimeout(table, LOAD_AFTER_MS));
}

export async function listedCost(
  { providerId }: Listing,
  name: string,
  usage: Usage,
): Promise<number | null> {
  const tokens = {
    input_tokens: usage.input,
    cache_read_tokens: usage.cacheRead ?? 0,
    cache_write_tokens: usage.cacheWrite ?? 0,
    output_tokens: usage.output,
  };
  return (await table()).calcPrice(tokens, name, { providerId })?.total_price ?? null;
}

export async function listingOf(model: ModelSettings, settings: Settings): Promise<Listing | null> {
  const file = cacheFile(settings);
  const key = `${model.address.hostname} ${model.id}`;
  const known = file ? await readCache(file) : {};
  const remembered = known[key];
  if (remembered === null || typeof remembered?.providerId === "string") return remembered;
  const listing = await lookUp(model);
  if (file) await writeCache(file, { ...known, [key]: listing });
  return listing;
}

async function lookUp({ provider, name, address }: ModelSettings): Promise<Listing | null> {
  const { calcPrice, findProvider } = await table();
  const host = findProvider({ providerApiUrl: address.origin + address.pathname });
  // An unknown address is taken for a gateway to the provider, unless anyone can run the model.
  if (!host && /gpt-oss|gemma/i.test(name)) return null;
  const providerId = host?.id ?? provider;
  const listed = calcPrice({}, name, { providerId })?.model;
  if (!listed) return null;
  const window = listed.context_window;
  const sharesWindow = window && window >= 400_000 && /\bgpt-[5-9]/.test(listed.id);
  return { providerId, window: sharesWindow ? window - OPENAI_REPLY_TOKENS : window };
}

function cacheFile({ variables }: Settings): string | undefined {
  // Only the environment: a workspace's .env may not choose where ivralo writes.
  const values = variables.layers.find(({ kind }) => kind === "environment")?.values ?? {};
  const home = homeFolder(values as Record<string, string>);
  const base = values.XDG_CACHE_HOME || values.LOCALAPPDATA || home && join(home, ".cache");
  const version = manifest.imports["@pydantic/genai-prices"].replace(/.*@/, "");
  return base ? join(base, "ivralo", `models-${manifest.version}-${version}.json`) : undefined;
}

// The file is disposable: where it is missing, damaged or out of reach, the table is asked again.
function readCache(file: string): Promise<Record<string, Listing | null | undefined>> {
  return Deno.readTextFile(file).then((text) => ({ ...JSON.parse(text) })).catch(() => ({}));
}

function writeCache(file: string, known: object): Promise<void> {
  return Deno.mkdir(dirname(file), { recursive: true })
    .then(() => Deno.writeTextFile(file, JSON.stringify(known)))
    .catch(() => {});
}
