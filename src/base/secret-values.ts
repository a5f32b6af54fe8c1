// Which variables hold secrets. Masking an ordinary value, such as `localhost` or a port, would spoil every reply that uses it.

export interface Secret {
  /** The variable's name, which may be shown and stored. */
  name: string;
  value: string;
}

const SECRET_WORD =
  /(^|_)(\w*(KEY|TOKEN|SECRET|PASSWORD|PASSWD)|PASS|PASSPHRASE|PW|(?<=_)PWD|PAT|AUTH|CREDS?|CREDENTIALS?|SALT)\d*(_|$)/i;
/** `TOKEN_URL` and `KEY_ID` say something about a secret, and hold none. */
const ABOUT_A_SECRET =
  /_(URL|URI|ENDPOINT|HOST|DOMAIN|PORT|PATH|FILE|DIR|SOCK|ID|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|HEADER|PREFIX|ALGORITHM|ISSUER|AUDIENCE|SCOPES?|TTL|TIMEOUT|EXPIRY|LENGTH|LIMIT|ENABLED)$|^GIT_CONFIG_KEY_/i;
const PUBLIC_NAME = /(^|_)(PUBLIC|PUBLISHABLE|SHA|COMMIT|REVISION|VERSION)(_|$)/i;
const PLACEHOLDER =
  /^(password|postgres(ql)?|localhost|development|production|disabled|required|undefined|change_?-?(me|this)|your[ _-].*|x+|<.*>|\$[({].*|\$[A-Z_]+)$/i;
const PATH = /^(~|\.{1,2})?(\/[\w.@ -]+)+\/?$|^[\w./-]+\.(pem|key|json|crt|p12|txt|db|sqlite3?|log)$/;
const URL_PASSWORD = /^[\w+.-]+:\/\/[^\s/:@]*:([^\s/]+)@/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** What makes a value a secret when its name does not, by where the variable was found. */
const BY_VALUE = {
  // The user keeps these out of the state and hands them to one task, so all but a plain word or number count.
  dotenv: (_name: string, value: string) =>
    value.length >= 8 && !/^([a-z]{1,15}|\d+)$/i.test(value) && !PLACEHOLDER.test(value),
  project: looksRandom,
  // A shell is full of session ids and hashes.
  process: () => false,
};
export type SecretSource = keyof typeof BY_VALUE;

export function secretsAmong(variables: Record<string, string | undefined>, source: SecretSource): Secret[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const password = URL_PASSWORD.exec(value)?.[1];
    if (password !== undefined) return couldBePassword(password) ? { name, value: password } : [];
    const hasSecretName = SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
    const isSecret = hasSecretName ? couldBePassword(value) : BY_VALUE[source](name, value);
    return isSecret && !PUBLIC_NAME.test(name) && !isPath(value) ? { name, value } : [];
  });
}

export function valuesOf(secrets: readonly Secret[]): string[] {
  return [...new Set(secrets.map(({ value }) => value))];
}

function couldBePassword(value: string): boolean {
  return value.length >= (hasLetterAndDigit(value) ? 6 : 8) && !PLACEHOLDER.test(value);
}

function looksRandom(name: string, value: string): boolean {
  if (/_(ID|HOST|HOSTNAME|DOMAIN|BUCKET|NAME)$/i.test(name) || /\s/.test(value) || PLACEHOLDER.test(value))
    return false;
  // A webhook's address is a secret by its path, and a generated host name is none.
  const [, origin, rest = ""] = /^(\w+:\/\/[^/@]*(?=\/|$))?(.*)/.exec(value)!;
  const hasSign = origin === undefined && rest.length >= 8 && /[!#%&*^]/.test(rest) && hasLetterAndDigit(rest);
  return hasSign || UUID.test(rest) || hasRandomRun(rest);
}

/** A key in Base64 can start with a slash too. */
function isPath(value: string): boolean {
  return PATH.test(value) && !(/^[A-Za-z\d/]+$/.test(value) && hasRandomRun(value));
}

function hasRandomRun(text: string): boolean {
  return (text.match(/[a-z\d]{12,}/gi) ?? []).some(
    (run) => /\d[a-z]/i.test(run) || /([a-z][A-Z].*){5}/.test(run.slice(0, 40)),
  );
}

function hasLetterAndDigit(text: string): boolean {
  return /[a-z]/i.test(text) && /\d/.test(text);
}
