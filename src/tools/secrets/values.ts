// Which files hold secrets, and which of their values those are.
import { looksRandom, randomWords, shapesIn } from "../../base/secret-shapes.ts";
import { isSecretName, type Variable } from "../../base/secrets.ts";
import { isEnvFileName, isSampleName, isSecretFileName } from "../../policy/paths.ts";

/** A quick test that every name below passes, and few others. */
const TELLING_NAME =
  /env|key|secret|credential|token|pass|auth|account|config|^id_|rc(\.yml)?$|\.(tf|vars|pem|p8|ppk|cnf|properties)/i;

/** Files that mix credentials with other settings. Tools may read them, and get the credentials masked. */
const CREDENTIAL_FILE =
  /^(\.npmrc|\.yarnrc(\.yml)?|\.my\.cnf|\.dev\.vars|\.dockerconfigjson|auth\.json|kubeconfig|(gradle|local|key|keystore)\.properties)$|\.tf(vars(\.json)?|state(\.backup)?)$|(^|[._-])(secrets?|credentials?|token|password|api[_-]?key|service[_-]?account)([._-][\w.-]*)?\.(json|ya?ml|toml|ini|conf|cfg|properties|txt)$|(^|[._-])(secrets?|credentials|token|password)$/;
/** `deploy_key`, `host-key.bak`: they are secret if they hold a private key. */
const KEY_NAME = /key([._-](bak|old|txt|asc|json))?$|\.p8$/;

export function mayHoldSecrets(name: string): boolean {
  return TELLING_NAME.test(name) &&
    (isCredentialFile(name.toLowerCase()) || KEY_NAME.test(name.toLowerCase()));
}

function isCredentialFile(name: string): boolean {
  return isSecretFileName(name) || CREDENTIAL_FILE.test(name) && !isSampleName(name);
}

/** `name = value` as .env, INI, TOML, YAML, JSON and HCL write it. A line may be commented out. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{1,128})["']?[ \t]{0,64}(?:=|:(?!\/))[ \t]{0,64}(?:"((?:[^"\\\n]|\\.){0,9999})"|'([^'\n]{0,9999})'|((?!(?<=\s)#)[^\s"'{[|>][^\n]{0,9999}))/g;
/** Where a password has no `=` before it: in .netrc, and at the end of a line of .pgpass. */
const BARE_PASSWORD = /(?:\bpassword[ \t]+|^(?:[^:\s]+:){4})(\S+)/gm;
const PEM_BLOCK = /-----BEGIN [^]{0,16384}?-----END /g;
const URL_WITH_USER = /(?<=:)\/\/[^\s/@"']{1,512}@/g;

/** In a secret file, these are secrets too. */
const SECRET_IN_FILE = /(^|_)((WEB)?HOOK|DSN|SALT|PEPPER|SEED|MNEMONIC|SIGNATURE|LICEN[CS]E)(_UR[LI])?$/i;
/** Names of what code and docs mention too, such as `text-embedding-3-small`. */
const ORDINARY_NAME =
  /(^|_)(MODEL|REGION|ZONE|TZ|BUCKET|HOST|DOMAIN|NAME|USER|USERNAME|EMAIL|VERSION|IMAGE|TAG|ENV|PATH|DIR|FILE|MODULE|DB|DATABASE|TABLE|QUEUE|TOPIC|PROJECT|OPTIONS|OPTS|FLAGS|ARGS)S?(_|$)/i;

const secret = (value: string): Variable => ["SECRET", value];

/** The secrets in a file of this name. Of any other file, its private keys and tokens. */
export function secretsInFile(name: string, text: string): Variable[] {
  const shapes = shapesIn(text).map(secret);
  const lowerCase = name.toLowerCase();
  if (name === ".gitconfig") return secretsInGitConfig(text);
  if (!isCredentialFile(lowerCase)) return shapes;
  // Certificates are public.
  const rest = text.replace(PEM_BLOCK, "");
  const bare = [...rest.matchAll(BARE_PASSWORD)].filter(() => /^[._](netrc|pgpass)$/.test(lowerCase));
  const isOneWord = /^\S{8,512}$/.test(rest.trim()) && !/[=:{]./.test(rest.trim());
  const assigned = [...rest.matchAll(ASSIGNMENT)].flatMap(([, key = "", double, single, unquoted]) => {
    const value = double ?? single ?? unquoted!.replace(/\s#.*/, "").trim();
    const spellings = [value, value.replace(/\\(["\\$])/g, "$1")];
    return spellings.flatMap((each) => secretsInValue(key, each, isEnvFileName(lowerCase)));
  });
  return [
    ...shapes,
    ...assigned,
    ...secretsInUrls(rest),
    ...[...bare.map(([, value]) => value!), ...isOneWord ? [rest.trim()] : []].map(secret),
    // In a comment, in a list, or on a later line of a value.
    ...rest.split(/[\s"',=]+/).filter((word) => /^[\w+/-]+$/.test(word)).flatMap(randomWords).map(secret),
  ];
}

/** A name need not be telling: a long or random part of the value is enough. */
function secretsInValue(name: string, value: string, isEnv: boolean): Variable[] {
  if (isSecretName(name) || SECRET_IN_FILE.test(name)) {
    return [secret(value), ...oddParts(value, true).map(secret)];
  }
  const parts = oddParts(value, isEnv && !ORDINARY_NAME.test(name));
  const isWhole = parts.length > 0 && !/:\/\/|\s/.test(value);
  return [[name, value], ...[...parts, ...isWhole ? [value] : []].map(secret)];
}

/** What looks random in a value, outside a URL's host. With `orLong`, also what is longer than names are. */
function oddParts(value: string, orLong: boolean): string[] {
  const parts = value.replace(/(?<=:\/\/([^\s/@]*@)?)[\w.-]+(?=[:/?]|$)/g, "").split(/[\s/:?&=@.,;{}]+/);
  const isLong = (part: string): boolean =>
    part.length >= (/\d/.test(part) && /\D/.test(part) ? 12 : 24) && !/^([a-z]+_)+[a-z]+$/i.test(part);
  return parts.filter((part) => part.length >= 8 && looksRandom(part) || orLong && isLong(part));
}

/** The passwords in URLs, and the tokens that stand in place of a user's name. */
function secretsInUrls(text: string): Variable[] {
  return (text.match(URL_WITH_USER) ?? []).flatMap((part): Variable[] => {
    const user = part.slice(2, -1).split(":")[0]!;
    return [["URL", `:${part}`], ...user.length >= 20 || looksRandom(user) ? [secret(user)] : []];
  });
}

/** Of git's config: what its remotes and extra headers log in with. */
export function secretsInGitConfig(text: string): Variable[] {
  const headers = [...text.matchAll(/^\s*extraheader\s*=\s*"?[\w-]+:\s*(.+?)"?\s*$/gim)];
  return [...secretsInUrls(text), ...headers.map(([, value]) => secret(value!))];
}
