export const MASK = "[masked secret]";

/** Stands for the middle of an output that was too large to keep. */
export const gapOf = (bytes: number): string => `\n[${bytes} bytes were not kept]\n`;
const GAP = /\n\[\d+ bytes were not kept\]\n/;
const MIN_PIECE_LENGTH = 3;

const SECRET_WORD =
  /(SECRETS?|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)KEY)(_|\d|$)|(^|_)(KEYS?|PASS|AUTH|AUTHORIZATION|PAT|COOKIE)(_|\d|$)|_PWD?$/;
/** Names that say where a secret is or how it is used, as SSH_AUTH_SOCK and TOKEN_URL do. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|UR[LI]|ENDPOINT|HOST|DOMAIN|ID|NAME|USER(NAME)?|TYPE|MODE|METHOD|PROVIDER|ALGORITHM|PREFIX|HEADER|LIMIT|LENGTH|TTL|EXPIR[A-Z_]+)$|PUBLI(C|SHABLE)_KEY$|^GIT_CONFIG_KEY_/;
const NO_SECRET = /^(true|false|yes|no|on|off|none|null|\d{0,3}|(~|\.\.?|[a-z]:)?[\\/][\w\\/. -]*\.[a-z]+)$/i;
/** Values that ordinary text and code may hold by chance: anything short, a few words, or a small number. */
const EVERYDAY = /^(.{1,7}|[A-Z]?[a-z_ .-]{1,15}|[A-Z_]{1,15}|\d{1,11})$/;

const PROVIDER_KEY = /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$/i;
const OTLP_HEADERS = /^OTEL_EXPORTER_OTLP_(\w+_)?HEADERS$/i;
const MIN_PROVIDER_KEY_LENGTH = 12;

// Both look back from where an everyday value stands.
const AFTER_NAME = /(?<=([\w-]{1,64})\\?["']?\]?[ \t]{0,16}(?:=>|:=|[:=])[ \t]{0,16}\\?(["']?))/y;
const AFTER_URL_USER = /(?<=:\/\/[^\s/:@]{0,128}:)/y;

export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[.-]/g, "_").toUpperCase();
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

/** The secret values that this process knows of, kept from models, commands and history. */
export class Secrets {
  readonly #variables: [name: string, value: string][];
  #values: { distinct: string[]; everyday: string[] } | undefined;

  constructor(variables: Iterable<[name: string, value: string]>) {
    this.#variables = [...variables];
  }

  mask(text: string): string {
    const { distinct, everyday } = this.#values ??= sortedValues(this.#variables);
    for (const value of distinct) text = text.replaceAll(value, MASK);
    for (const value of everyday) {
      text = text.replaceAll(value, (_, at, whole) => standsAsSecret(value, at, whole) ? MASK : value);
    }
    return maskAtGap(text, distinct);
  }

  /** The environment that a command or an MCP server may have: no provider's key, under any name. */
  withoutKeys(environment: Record<string, string>): Record<string, string> {
    const keys = this.#variables.filter(([name, value]) => isProviderKey(name, value.trim()));
    const isOurs = (name: string): boolean =>
      PROVIDER_KEY.test(name) || OTLP_HEADERS.test(name) || name.toUpperCase() === "IVRALO_DATABASE_URL";
    return Object.fromEntries(
      Object.entries(environment)
        .filter(([name, value]) => !isOurs(name) && !keys.some(([, key]) => value.includes(key.trim()))),
    );
  }
}

/** A gap may have cut a secret, and left its start before it or its end after it. */
function maskAtGap(text: string, values: string[]): string {
  const gap = GAP.exec(text);
  if (!gap) return text;
  let [head, tail] = [text.slice(0, gap.index), text.slice(gap.index + gap[0].length)];
  for (let length = values[0]?.length ?? 0; length >= MIN_PIECE_LENGTH; length--) {
    const [end, start] = [head.slice(-length), tail.slice(0, length)];
    if (end && values.some((value) => value.startsWith(end))) head = head.slice(0, -length) + MASK;
    if (start && values.some((value) => value.endsWith(start))) tail = MASK + tail.slice(length);
  }
  return head + gap[0] + tail;
}

/** Not a stand-in such as `ollama` or `none`, which local servers are given. */
function isProviderKey(name: string, value: string): boolean {
  return PROVIDER_KEY.test(name) && value.length >= MIN_PROVIDER_KEY_LENGTH;
}

/** The longest come first, so that a secret that holds another is masked whole. */
function sortedValues(variables: [string, string][]): { distinct: string[]; everyday: string[] } {
  const [distinct, everyday] = [new Set<string>(), new Set<string>()];
  for (const [name, value] of variables) {
    for (const secret of secretsIn(name, value.trim())) {
      const kind = EVERYDAY.test(secret) && !isProviderKey(name, secret) ? everyday : distinct;
      for (const spelling of spellings(secret)) kind.add(spelling);
    }
  }
  const longestFirst = (values: Set<string>): string[] => [...values].sort((a, b) => b.length - a.length);
  return { distinct: longestFirst(distinct), everyday: longestFirst(everyday) };
}

function secretsIn(name: string, value: string): string[] {
  const password = value.match(/:\/\/[^\s/:@]*:(\S+)@/)?.[1];
  const inQuery = [...value.matchAll(/[?&;]([\w-]+)=([^\s&;]+)/g)].filter(([, key]) => isSecretName(key!));
  const escaped = [
    ...password ? [password] : [],
    ...inQuery.map((match) => match[2]!),
    ...OTLP_HEADERS.test(name) ? value.split(",").map((header) => header.replace(/^[^=]*=/, "").trim()) : [],
  ];
  return [...isSecretName(name) ? [value] : [], ...escaped, ...escaped.map(unescaped)]
    .filter((secret) => !NO_SECRET.test(secret))
    .flatMap((secret) => [secret.replace(/^(Bearer|Basic)( +|%20)(?=.)/i, ""), ...linesOfKey(secret)]);
}

function unescaped(text: string): string {
  return new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? text;
}

/** Tools number the lines of what they show, so a key of many lines never appears whole. */
function linesOfKey(secret: string): string[] {
  return secret.split(/\r?\n|\\n/).filter((line) => line !== secret && /^[\w+/=]{20,}$/.test(line));
}

function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const form = new URLSearchParams({ v: secret }).toString().slice(2);
  return [secret, json, json.replaceAll("/", "\\/"), encodeURIComponent(secret.toWellFormed()), form];
}

/** Whether the everyday value at `at` is a URL's password, or is assigned to a secret's name. */
function standsAsSecret(value: string, at: number, text: string): boolean {
  const after = text.slice(at + value.length, at + value.length + 2);
  AFTER_NAME.lastIndex = AFTER_URL_USER.lastIndex = at;
  if (after.startsWith("@") && AFTER_URL_USER.test(text)) return true;
  if (/^([\w(-]|\.\w|:\/)/.test(after)) return false;
  const [, name = "", quote] = AFTER_NAME.exec(text) ?? [];
  // `this.password = password` hands on a variable, even where the password is "password".
  const isCode = !quote && name !== name.toUpperCase() && isSecretName(value);
  return isSecretName(name) && !isCode;
}
