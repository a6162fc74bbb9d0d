// Every setting with its source, for a person to read.
import { isSecretName, MASK } from "../base/secrets.ts";
import type { ConfigFile } from "./config-file.ts";
import { ANTHROPIC_ACCOUNT, headersVariable, type Provider, PROVIDERS } from "./model-settings.ts";
import type { Sources } from "./settings.ts";
import { type TrustRequest, withoutUntrusted } from "./trust-requests.ts";
import { OTLP_HEADER_VARIABLES, OWN_VARIABLES } from "./variables.ts";

export interface SettingValue {
  /** A variable, or a path in `ivralo.json` such as `policy.allow`. */
  name: string;
  /** With any secret in it masked. It may still hold control codes. */
  value: string;
  /** A file's path, or "the environment". */
  origin: string;
  /** Whether all or part of the value is masked. */
  isSecret: boolean;
  state: "used" | "overridden" | "untrusted";
}

const VARIABLES = [
  ...OWN_VARIABLES,
  ...Object.values(PROVIDERS).flatMap(({ addressVariable, keys }) => [addressVariable, ...keys]),
  ...(Object.keys(PROVIDERS) as Provider[]).map(headersVariable),
  ...ANTHROPIC_ACCOUNT,
  ...OTLP_HEADER_VARIABLES,
  "OTEL_SDK_DISABLED",
  "OTEL_EXPORTER_OTLP_PROTOCOL",
  "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL",
];

/**
 * A variable's value without its secrets, found by their place in it. Masking the known secrets instead
 * would let a workspace hide an address from the user, by calling it a password.
 */
export function printable(name: string, value: string): string {
  if (!VARIABLES.includes(name)) return value;
  if (isSecretName(name) || name.endsWith("_HEADERS")) return MASK;
  return value.replace(/^((?:[\w+.-]+:\/\/)?[^/\\?#:]*:)[^/\\?#]+@/, `$1${MASK}@`)
    .replace(
      /([?&])([^?&=]*)=[^&]+/g,
      (pair, mark, key) => isSecretName(key) ? `${mark}${key}=${MASK}` : pair,
    );
}

export function settingValues(sources: Sources, untrusted: TrustRequest[]): SettingValue[] {
  const trusted = withoutUntrusted(sources, untrusted);
  function stateOf(name: string, origin: string, wins: boolean): SettingValue["state"] {
    if (untrusted.some((request) => request.name === name && request.file === origin)) return "untrusted";
    return wins ? "used" : "overridden";
  }

  const variables = VARIABLES.flatMap((name) =>
    sources.variables.layers.flatMap(({ origin, values }) => {
      const written = values[name]?.trim();
      if (!written) return [];
      const value = printable(name, written);
      const state = stateOf(name, origin, trusted.variables.find(name)?.layer.origin === origin);
      return [{ name, value, origin, isSecret: value !== written, state }];
    })
  );
  const stronger = new Set(entriesOf(trusted.workspace ?? {}).map(([name]) => unitOf(name)));
  const configs = [sources.workspace, sources.user].flatMap((config) =>
    !config ? [] : entriesOf(config).map(([name, written]) => {
      const wins = config === sources.workspace || name.startsWith("policy.") || !stronger.has(unitOf(name));
      const value = JSON.stringify(written, hideSecrets);
      const isSecret = value !== JSON.stringify(written);
      return { name, value, origin: config.file, isSecret, state: stateOf(name, config.file, wins) };
    })
  );
  return [...variables, ...configs];
}

function hideSecrets(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return isSecretName(key) ? MASK : key === "url" ? printable("IVRALO_BASE_URL", value) : value;
}

/** A member is replaced whole, not key by key. */
function unitOf(name: string): string {
  return name.match(/^team\.[^.]+/)?.[0] ?? name;
}

function entriesOf(
  { team = {}, policy = {}, verify, mcp = {}, prices = {} }: ConfigFile,
): [string, unknown][] {
  const under = (path: string, values: object): [string, unknown][] =>
    Object.entries(values).map(([key, value]) => [path + key, value]);
  return [
    ...Object.entries(team).flatMap(([name, member]) => under(`team.${name}.`, member)),
    ...under("policy.", policy),
    ...under("", { verify }),
    ...under("mcp.", mcp),
    ...under("prices.", prices),
  ].filter(([, value]) => value !== undefined);
}
