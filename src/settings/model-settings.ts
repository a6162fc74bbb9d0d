import { UsageError } from "../base/errors.ts";
import { httpUrl, ollamaAddress } from "./address.ts";
import { parseHeaders, type Variables } from "./variables.ts";

/** Each provider's own address, and the variables that hold its address and key. */
export const PROVIDERS = {
  ollama: { address: "http://127.0.0.1:11434", addressVariable: "OLLAMA_HOST", keys: ["OLLAMA_API_KEY"] },
  openai: {
    address: "https://api.openai.com/v1",
    addressVariable: "OPENAI_BASE_URL",
    keys: ["OPENAI_API_KEY"],
  },
  anthropic: {
    address: "https://api.anthropic.com",
    addressVariable: "ANTHROPIC_BASE_URL",
    keys: ["ANTHROPIC_API_KEY"],
  },
  openrouter: {
    address: "https://openrouter.ai/api/v1",
    addressVariable: "OPENROUTER_BASE_URL",
    keys: ["OPENROUTER_API_KEY"],
  },
  gemini: {
    address: "https://generativelanguage.googleapis.com/v1beta/openai",
    addressVariable: "GEMINI_BASE_URL",
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  },
} as const;

export type Provider = keyof typeof PROVIDERS;

export const headersVariable = (provider: Provider): string => `${provider.toUpperCase()}_CUSTOM_HEADERS`;

/** Beside a key, these choose the account at Anthropic. */
export const ANTHROPIC_ACCOUNT = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_WORKSPACE_ID"] as const;

const AZURE_OPENAI = /\.(openai|cognitiveservices)\.azure\.(com|us|cn)$/;
const KEY_FORM = "a key of plain letters, digits and signs. Copy it again";

/** Where one model is, and how to speak to it. */
export interface ModelSettings {
  /** `PROVIDER/NAME`. */
  id: string;
  provider: Provider;
  name: string;
  address: URL;
  key: string | undefined;
  /** For every request, by their names in lower case. */
  headers: Record<string, string>;
  api: "ollama" | "chat" | "responses" | "messages";
  timeoutSeconds: number | undefined;
  window: number | undefined;
  /** The file and key that chose it, where ivralo.json did. */
  origin?: string;
}

/** Splits `PROVIDER/NAME`. `origin` says where the text stood, for the error. */
export function parseModelId(text: string, origin: string): Pick<ModelSettings, "id" | "provider" | "name"> {
  const [, prefix = "", name = ""] = text.trim().match(/^([^/]+)\/(.+)$/) ?? [];
  const provider = prefix.toLowerCase();
  if (Object.hasOwn(PROVIDERS, provider)) {
    return { id: `${provider}/${name}`, provider: provider as Provider, name };
  }
  throw new UsageError(
    `${origin}: "${text}" is not PROVIDER/NAME, such as ollama/qwen3:8b. ` +
      `The providers are ${Object.keys(PROVIDERS).join(", ")}.\n` +
      "For any other server that speaks OpenAI's API, use openai/NAME and set IVRALO_BASE_URL.",
  );
}

/**
 * A provider's address and key. `IVRALO_BASE_URL` and `IVRALO_API_KEY` belong to the provider of the run's
 * main model, so that a member on another provider is not sent that key.
 */
export function providerAccess(
  variables: Variables,
  provider: Provider,
  mainProvider: Provider,
): Pick<ModelSettings, "address" | "key" | "headers"> {
  const { address, variable } = providerAddress(variables, provider, mainProvider);
  const sendable = variables.sendableTo(address, variable);
  const isMainKeyItsOwn = provider === mainProvider &&
    (variable === "IVRALO_BASE_URL" || !isKeyAnothers(sendable, provider));
  const keyName = [...isMainKeyItsOwn ? ["IVRALO_API_KEY"] : [], ...PROVIDERS[provider].keys]
    .find((name) => sendable.find(name));
  return {
    address,
    key: keyName && sendable.read(keyName, KEY_FORM, cleanKey),
    headers: headersOf(sendable, provider),
  };
}

function headersOf(variables: Variables, provider: Provider): Record<string, string> {
  const [token, workspace] = provider === "anthropic"
    ? ANTHROPIC_ACCOUNT.map((name) => variables.read(name, KEY_FORM, cleanKey))
    : [];
  return {
    ...token && { authorization: `Bearer ${token}` },
    ...workspace && { "anthropic-workspace-id": workspace },
    ...Object.fromEntries(
      variables.read(headersVariable(provider), 'lines of "Name: value"', parseHeaders) ?? [],
    ),
  };
}

/** Whether `IVRALO_API_KEY` was set beside a model of another provider, as it is after `--model` or `/model`. */
function isKeyAnothers(variables: Variables, provider: Provider): boolean {
  const beside = variables.find("IVRALO_API_KEY")?.layer.values.IVRALO_MODEL?.trim().toLowerCase();
  return beside ? !beside.startsWith(`${provider}/`) : false;
}

/** A provider's address, and the variable that holds it, if it is set. */
export function providerAddress(
  variables: Variables,
  provider: Provider,
  mainProvider: Provider,
): { address: URL; variable: string } {
  const { address, addressVariable } = PROVIDERS[provider];
  const isOverridden = provider === mainProvider && variables.find("IVRALO_BASE_URL");
  const variable = isOverridden ? "IVRALO_BASE_URL" : addressVariable;
  const parse = variable === "OLLAMA_HOST" ? ollamaAddress : httpUrl;
  const set = variables.read(variable, "an address such as http://localhost:8080/v1", parse);
  // Azure's portal shows the address without a path.
  if (set && AZURE_OPENAI.test(set.hostname) && /^\/(openai\/?)?$/.test(set.pathname)) {
    set.pathname = "/openai/v1";
  }
  return { address: set ?? new URL(address), variable };
}

/** A key without what gets pasted along with it: quotes, "Bearer" and invisible characters. */
function cleanKey(text: string): string | undefined {
  const key = text.replace(/[\u200b-\u200f\u2060\ufeff]/g, "").replace(/^[\s"'`“‘]+|[\s"'`”’]+$/g, "")
    .replace(/^bearer\s+/i, "");
  return /^[ -~]*$/.test(key) ? key : undefined;
}

function isOwnAddress(provider: Provider, address: URL): boolean {
  return address.host === new URL(PROVIDERS[provider].address).host;
}

/** Whether a model is that provider's, by name or because another provider's address was pointed there. */
export function isServedBy(provider: Provider, model: Pick<ModelSettings, "provider" | "address">): boolean {
  return model.provider === provider || isOwnAddress(provider, model.address);
}

function apiOf(variables: Variables, provider: Provider, address: URL): ModelSettings["api"] {
  // Ollama's imitations of the other APIs drop the start of a long conversation without a word.
  const isOllama = provider === "ollama" || address.port === new URL(PROVIDERS.ollama.address).port;
  if (provider !== "openai") return isOllama ? "ollama" : provider === "anthropic" ? "messages" : "chat";
  const chosen = variables.read(
    "IVRALO_API",
    "chat or responses",
    (value) => (["chat", "responses"] as const).find((api) => api === value.toLowerCase()),
  );
  const isOpenAi = /(^|\.)api\.openai\.com$/.test(address.hostname) ||
    AZURE_OPENAI.test(address.hostname) && address.pathname.startsWith("/openai/v1");
  return chosen ?? (isOllama ? "ollama" : isOpenAi ? "responses" : "chat");
}

export function modelSettings(
  variables: Variables,
  id: string,
  mainId: string,
  origin?: string,
): ModelSettings {
  const model = parseModelId(id, "The model");
  const { provider } = model;
  const { address, key, headers } = providerAccess(
    variables,
    provider,
    parseModelId(mainId, "The model").provider,
  );
  if (!key && !headers.authorization && provider !== "ollama" && isOwnAddress(provider, address)) {
    throw new UsageError(
      `${origin ? `${origin}: ` : ""}${model.id} needs a key. ` +
        `Set ${PROVIDERS[provider].keys[0]} in the environment or in a .env file.`,
    );
  }
  return {
    ...model,
    address,
    key,
    headers,
    origin,
    api: apiOf(variables, provider, address),
    timeoutSeconds: variables.read(
      "IVRALO_TIMEOUT",
      "a number of seconds, up to 86400",
      (value) => Number(value) > 0 && Number(value) <= 86_400 ? Number(value) : undefined,
    ),
    window: variables.read(
      "IVRALO_CONTEXT",
      "a whole number of tokens, such as 16384",
      (value) => /^[1-9]\d{0,8}$/.test(value) ? Number(value) : undefined,
    ),
  };
}
