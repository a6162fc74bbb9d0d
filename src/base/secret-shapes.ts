// Secrets that nobody told us of, known by their shape. Every pattern starts at a fixed mark and reads a
// bounded stretch, so a scan takes time in proportion to the text, and cannot overflow the stack.

export const MASK = "[masked secret]";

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

/** Text with private keys, recognisable tokens and random passwords masked. Code's own examples stay. */
export function maskShapes(text: string): string {
  return maskPrivateKeys(text)
    .replace(TOKEN, (token) => isWords(token) ? token : MASK)
    .replace(URL_PASSWORD, maskWhere(looksRandom))
    .replace(WEBHOOK, `$1${MASK}`)
    .replace(AUTHORIZATION, maskWhere((value) => value.length >= MIN_RANDOM_LENGTH && looksRandom(value)))
    .replace(ASSIGNED, maskWhere(looksRandom));
}

/** For what is passed on to other people: also any password in a URL or a header, however plain. */
export function maskTokens(text: string): string {
  return maskShapes(text)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(AUTHORIZATION, maskWhere((value) => !isWords(value)));
}

/** The tokens of a known shape in a file's text, and the lines of its private keys. */
export function shapesIn(text: string): string[] {
  const parts = text.split(KEY_EDGE);
  const bodies = parts.filter((body, i) => i % 2 === 0 && parts[i - 1]?.includes("BEGIN") && isKeyBody(body));
  const lines = bodies.flatMap((body) =>
    body.slice(0, MAX_KEY_LENGTH).replace(/\\[rn]/g, "\n").match(/[A-Za-z0-9+/]{4,9999}=*/g) ?? []
  );
  return [
    ...lines.filter((line) => !isWords(line)),
    ...text.match(TOKEN)?.filter((each) => !isWords(each)) ?? [],
  ];
}

const MIN_RANDOM_LENGTH = 16;

/** The long words of a text that no person would have made up. */
export function randomWords(text: string): string[] {
  const words: string[] = text.match(/[\w+/-]{16,9999}/g) ?? [];
  return words.filter(looksRandom);
}

function maskWhere(isSecret: (value: string) => boolean) {
  return (whole: string, lead: string, value: string): string => isSecret(value) ? lead + MASK : whole;
}

/** Such as the class `sk-folding-cube-animation`, or `Bearer YOUR_TOKEN`. */
function isWords(text: string): boolean {
  return /^[A-Z]?([a-z]{1,16}([-_.]|$)){1,12}$|^[A-Z]+_[A-Z_]{1,40}$/.test(text);
}

/** Letters of both cases and digits take turns, as they do in no name: not even in `base64ToUint8Array`. */
export function looksRandom(text: string): boolean {
  const plain = text.replace(/%[\dA-F]{2}/g, "-");
  const strayLetters = plain.replace(/[A-Z]?[a-z]{2,99}|To|Of|I[dns]|By|[A-Z]{2,99}(?![a-z])/g, "").replace(
    /[^a-z]/gi,
    "",
  );
  const isName = strayLetters.length < 2 && /[a-z]{3}/.test(plain) && /[A-Z_]/.test(plain);
  const turns = plain.match(/[a-z][A-Z]/g)?.length ?? 0;
  return !isName && (/\d[A-Za-z]{1,16}\d/.test(plain) || strayLetters.length > 1 && turns > plain.length / 8);
}

const KEY_EDGE = /(-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)/;
const MAX_KEY_LENGTH = 16_384;

/** How the encodings of RSA and OpenSSH keys begin, and those of certificates do not. */
const KEY_START = /(?:MII[A-Za-z0-9+/]{3}IBA[AD]|b3BlbnNzaC1rZXktdjE)[A-Za-z0-9+/]{16,9999}=*/g;
/** After a line's number, its file's name or a diff's sign. `name: value` has one space, and is no such line. */
const LINE_START = /(?<=(?:^|\t|\\[nt]|(?:^|-)\d{1,9}-|:(?! \S))[+-]? {0,64})/;
/** PEM wraps its lines at 64 characters and OpenSSH at 70, where other base64 has 76 or is not wrapped. */
const WRAPPED_LINE = /[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?(?=$|\\[rn])/;
const EDGE_OR_LINE = new RegExp(
  `-----(?:BEGIN|END) [A-Z0-9 ]{1,40}-----|(?=\\S)${LINE_START.source}${WRAPPED_LINE.source}`,
  "gm",
);

function maskPrivateKeys(text: string): string {
  return maskLooseLines(maskBetweenEdges(text)).replace(KEY_START, MASK);
}

/** Lines that are wrapped as a key's are, unless an edge before them says that they are something else. */
function maskLooseLines(text: string): string {
  let isPublic = false;
  return text.replace(EDGE_OR_LINE, (found) => {
    if (found.startsWith("-")) isPublic = found.includes("BEGIN") && !found.includes("PRIVATE");
    else if (!isPublic && hasBothCases(found)) return MASK;
    return found;
  });
}

function maskBetweenEdges(text: string): string {
  // Text and edges take turns.
  const parts = text.split(KEY_EDGE);
  for (let i = 0; i < parts.length; i += 2) {
    const body = parts[i]!;
    const [isOpened, isClosed] = [parts[i - 1]?.includes("BEGIN"), parts[i + 1]?.includes("END")];
    if (isOpened && isClosed && body.length <= MAX_KEY_LENGTH && isKeyBody(body)) {
      [parts[i - 1], parts[i], parts[i + 1]] = ["", MASK, ""];
      continue;
    }
    // Clipped output may hold one edge alone.
    const head = isOpened ? body.slice(0, MAX_KEY_LENGTH) : "";
    const tail = isClosed ? body.slice(Math.max(head.length, body.length - MAX_KEY_LENGTH)) : "";
    parts[i] = maskKeyLines(head) + body.slice(head.length, body.length - tail.length) + maskKeyLines(tail);
  }
  return parts.join("");
}

/** Not the code between two mentions of the edges, as a parser of keys has. */
function isKeyBody(body: string): boolean {
  const rest = body.replace(/[A-Za-z0-9+/]{32,}/g, "");
  return rest.length < body.length * 3 / 4 || /^[A-Za-z0-9+/=\s]{8,}$/.test(body);
}

function maskKeyLines(text: string): string {
  return text.replace(/(?<!\\)[A-Za-z0-9+/]{40,9999}=*/g, (run) => isEncoded(run) ? MASK : run);
}

function isEncoded(run: string): boolean {
  return hasBothCases(run) && /\d/.test(run);
}

/** A hash in hexadecimal has one. */
function hasBothCases(run: string): boolean {
  return /[A-Z]/.test(run) && /[a-z]/.test(run);
}
