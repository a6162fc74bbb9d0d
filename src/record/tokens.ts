// Secrets that nobody told us of, known by their shape. Every pattern starts at a fixed mark and reads a
// bounded stretch, so a scan takes time in proportion to the text, and cannot overflow the stack.
import { maskPrivateKeys } from "./private-keys.ts";
import { MASK } from "./secrets.ts";

const TOKENS = {
  "OpenAI, Anthropic, OpenRouter, DeepSeek": /sk-[\w-]{20,999}/,
  "GitHub": /gh[pousr]_[A-Za-z0-9]{30,999}|github_pat_\w{30,999}/,
  "GitLab": /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,999}(?:\.\w{2}\.\w{9})?/,
  "Slack": /(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,999}/,
  "AWS": /A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])/,
  "Google": /AIza[\w-]{30,9999}|ya29\.[\w.-]{20,9999}|GOCSPX-[\w-]{20,9999}/,
  "npm": /npm_[A-Za-z0-9]{30,999}/,
  "PyPI": /pypi-AgE[\w-]{30,999}/,
  "Stripe": /[sr]k_(?:live|test)_[A-Za-z0-9]{16,999}|whsec_[A-Za-z0-9+/=]{24,999}/,
  "Hugging Face": /hf_[A-Za-z0-9]{30,999}/,
  "Groq, xAI, Perplexity": /(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,999}/,
  "SendGrid": /SG\.[\w-]{20,64}\.[\w-]{30,999}/,
  "Shopify": /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/,
  "DigitalOcean": /do[opr]_v1_[a-f0-9]{64}/,
  "Docker": /dckr_pat_[\w-]{20,999}/,
  "Linear": /lin_api_[A-Za-z0-9]{30,999}/,
  "Vault": /hv[sb]\.[\w-]{24,999}/,
  "JWT": /(?<![_-])eyJ[\w-]{8,9999}\.eyJ[\w-]{4,9999}\.[\w-]*/,
};

/** A token starts a word, or follows an escape that ends in a letter: `\n`, `%3D` or a colour code. */
const WORD_START = /(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,12}m))/;
const TOKEN = new RegExp(
  // The look at two letters spares most places the costlier look back.
  `(?=[a-zA-Z]{2})${WORD_START.source}(?:${Object.values(TOKENS).map(({ source }) => source).join("|")})`,
  "g",
);

// In these, the first group stays and the second is the secret.
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)(?!\d+[?#,]|[${]|%s@)([^\s/"<>]{1,512})(?=@)/g;
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,999})/g;
const AUTHORIZATION =
  /(\bBearer |authorization[\\"']{0,2}[:=] ?[\\"']{0,2}(?:Basic|Token) )([\w.~+/-]{8,9999}=*)/gi;
const ASSIGNED =
  /((?:secret|token|password|passwd|(?:api|access|secret|private|account)[_-]?key)[\\"']{0,2} {0,16}[:=] {0,16}[\\"']{0,2})([\w+/~-]{16,999}=*)/gi;

/** Text with recognisable tokens, private keys and passwords masked, and all else as it was. */
export function maskTokens(text: string): string {
  const maskWhere = (isSecret: (value: string) => boolean) => (whole: string, lead: string, value: string) =>
    isSecret(value) ? lead + MASK : whole;
  return maskPrivateKeys(text)
    .replace(TOKEN, (token) => isWords(token) ? token : MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(WEBHOOK, `$1${MASK}`)
    .replace(AUTHORIZATION, maskWhere((value) => !isWords(value)))
    .replace(ASSIGNED, maskWhere(looksRandom));
}

/** Such as the class `sk-folding-cube-animation`, or `Bearer YOUR_TOKEN`. */
function isWords(text: string): boolean {
  return /^[A-Z]?([a-z]{1,16}([-_.]|$)){1,12}$|^[A-Z]+_[A-Z_]{1,40}$/.test(text);
}

/** Has digits in several places, as names in code seldom do. */
function looksRandom(text: string): boolean {
  return /\d[A-Za-z]{1,16}\d/.test(text);
}
