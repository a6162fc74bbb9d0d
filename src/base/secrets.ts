import { MASK, maskShapes, randomWords } from "./secret-shapes.ts";
import { type Span, StringSet } from "./string-set.ts";

export { MASK };

export type Variable = [name: string, value: string];

/** Stands for the middle of an output that was too large to keep. */
export const gapOf = (bytes: number): string => `\n[${bytes} bytes were not kept]\n`;
const GAP = /\n\[\d+ bytes were not kept\]\n/;
const MIN_LENGTH_AT_GAP = 3;
/** So much of a random secret is masked wherever it stands. */
const PIECE_LENGTH = 12;

const SECRET_WORD =
  /(SECRETS?|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)KEY)(_|\d|$)|(^|_)(KEYS?|PASS|AUTH|AUTHORIZATION|PAT|COOKIE)(_|\d|$)|_PWD?$/;
/** Names that say where a secret is or how it is used, as SSH_AUTH_SOCK and TOKEN_URL do. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|UR[LI]|ENDPOINT|HOST|DOMAIN|ID|NAME|USER(NAME)?|TYPE|MODE|METHOD|PROVIDER|ALGORITHM|PREFIX|HEADER|LIMIT|LENGTH|TTL|EXPIR[A-Z_]+)$|PUBLI(C|SHABLE)_KEY$|^GIT_CONFIG_KEY_/;
const NO_SECRET =
  /^(true|false|yes|no|on|off|none|null|\d{0,3}|\$\{[^}]*\}|\$[a-z_]+|\{\{.*\}\}|(~|\.\.?|[a-z]:)?[\\/][\w\\/. -]*\.[a-z]+)$/i;
/** Values that ordinary text and code may hold by chance: anything short, a few words, or a small number. */
const EVERYDAY = /^(.{1,7}|[A-Z]?[a-z_ .-]{1,15}|[A-Z_]{1,15}|\d{1,11})$/;

const PROVIDER_KEY = /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$/i;
const OTLP_HEADERS = /^OTEL_EXPORTER_OTLP_(\w+_)?HEADERS$/i;
const MIN_PROVIDER_KEY_LENGTH = 12;

const BEFORE_VALUE = /[:=]>?[ \t]{0,16}(?:\\?["'])?/g;
// Both look back from where an everyday value stands.
const AFTER_NAME = /(?<=([\w-]{1,64})\\?["']?\]?[ \t]{0,16}(?:=>|:=|[:=])[ \t]{0,16}\\?(["']?))/y;
const AFTER_URL_USER = /(?<=:\/\/[^\s/:@]{0,128}:)/y;

export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[.-]/g, "_").toUpperCase();
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

/** The secret values that this process knows of, kept from models, commands and history. */
export class Secrets {
  readonly #variables: Variable[];
  #unlearned: Variable[];
  readonly #values = new Set<string>();
  /** The values that are masked anywhere, and their pieces. */
  readonly #distinct = new StringSet();
  readonly #everyday = new StringSet();

  /** `newSecrets` gives the secrets that have turned up elsewhere since it was last called. */
  constructor(variables: Iterable<Variable>, private newSecrets?: () => Iterable<Variable>) {
    this.#unlearned = this.#variables = [...variables];
  }

  /** Text without the known values, private keys and tokens of a known shape. */
  mask(text: string): string {
    if (!text) return text;
    for (const variable of [...this.#unlearned, ...this.newSecrets?.() ?? []]) this.#learn(variable);
    this.#unlearned = [];
    const spans = [...this.#distinct.spansIn(text), ...this.#everydaySpans(text), ...this.#spansAtGap(text)];
    return maskShapes(maskSpans(text, spans));
  }

  /** The environment that a command or an MCP server may have: no provider's key, under any name. */
  withoutKeys(environment: Record<string, string>): Record<string, string> {
    const keys = this.#variables.filter(([name, value]) => isProviderKey(name, value.trim()));
    const isOurs = (name: string): boolean =>
      PROVIDER_KEY.test(name) || OTLP_HEADERS.test(name) ||
      /^IVRALO_DATABASE_URL$|_CUSTOM_HEADERS$/i.test(name);
    return Object.fromEntries(
      Object.entries(environment)
        .filter(([name, value]) => !isOurs(name) && !keys.some(([, key]) => value.includes(key.trim()))),
    );
  }

  #learn([name, value]: Variable): void {
    for (const secret of secretsIn(name, value.trim())) {
      if (EVERYDAY.test(secret) && !isProviderKey(name, secret)) {
        for (const spelling of spellings(secret)) this.#everyday.add(spelling);
      } else if (!this.#values.has(secret)) {
        this.#values.add(secret);
        for (const each of [...spellings(secret), ...piecesOf(secret)]) this.#distinct.add(each);
      }
    }
  }

  *#everydaySpans(text: string): Iterable<Span> {
    for (const { index, 0: lead } of this.#everyday.size > 0 ? text.matchAll(BEFORE_VALUE) : []) {
      const at = index + lead.length;
      for (const value of this.#everyday.startingAt(text, at)) {
        if (standsAsSecret(value, at, text)) yield [at, at + value.length];
      }
    }
  }

  /** A gap may have cut a secret, and left its start before it or its end after it. */
  *#spansAtGap(text: string): Iterable<Span> {
    const gap = GAP.exec(text);
    if (!gap) return;
    const [head, tail] = [gap.index, gap.index + gap[0].length];
    for (const value of this.#values) {
      for (let length = MIN_LENGTH_AT_GAP; length < value.length; length++) {
        if (text.endsWith(value.slice(0, length), head)) yield [head - length, head];
        if (text.startsWith(value.slice(-length), tail)) yield [tail, tail + length];
      }
    }
  }
}

/** Spans that overlap or touch get one mask. */
function maskSpans(text: string, spans: Span[]): string {
  const kept: string[] = [];
  let from = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start > from || kept.length === 0) kept.push(text.slice(from, start));
    from = Math.max(from, end);
  }
  return [...kept, text.slice(from)].join(MASK);
}

/** Output may be cut or wrapped anywhere. A prefix such as `sk-proj-`, and padding, are in other text too. */
function* piecesOf(secret: string): Iterable<string> {
  for (const word of randomWords(secret)) {
    const body = word.replace(/^([a-z]{1,12}\d{0,2}[-_]){1,4}/, "");
    for (let at = 0; at + PIECE_LENGTH <= body.length; at++) {
      const piece = body.slice(at, at + PIECE_LENGTH);
      if (!/(.)\1{5}/.test(piece)) yield piece;
    }
  }
}

/** Not a stand-in such as `ollama` or `none`, which local servers are given. */
function isProviderKey(name: string, value: string): boolean {
  return PROVIDER_KEY.test(name) && value.length >= MIN_PROVIDER_KEY_LENGTH;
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
