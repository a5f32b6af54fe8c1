const MASK = "[redacted]";

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|secret|private)[_-]?key(?:_base)?)";

// Each takes linear time: an unbounded repeat either ends its match, or can start only once in a run of its characters.
// A first group is the part that stays.
const SECRET_SHAPES = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[^]*?(?:-----END [A-Z ]{0,40}-----|$)/g,
  /()\d{6,12}(?::|%3A)[\w-]{30,}/g, // Telegram
  /()\b(?:sk-(?=[\w-]{0,60}[A-Z\d])|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{16,}/g,
  /()\b(?:(?:npm|hf)_[A-Za-z\d]{30,}|(?:AKIA|ASIA)[A-Z\d]{16}\b)/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, // JSON Web Token
  /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g,
  /(\bauthorization["']?: ?["']?(?:bearer|basic|token) )[\w.~+/=-]+/gi,
  // "Basic authentication" is prose; a credential has a digit, a sign or a capital inside it.
  /(\b(?:[Bb]earer|Basic) )(?=.[a-z]{0,40}[A-Z\d_=+])[\w.~+/=-]{12,}/g,
  /(:\/\/[^\s/:@]{0,99}:)[^\s/]{1,199}(?=@)/g, // a password in a URL
  new RegExp(`(${SECRET_NAME}(?:["']? ?[=:] ?)")(?:[^"\\\\\\n]|\\\\.){4,500}(?=")`, "gi"),
  new RegExp(`(${SECRET_NAME}(?:["']? ?[=:] ?)')[^'\\n]{4,500}(?=')`, "gi"),
  new RegExp(`(${SECRET_NAME}(?:=|\\\\": ?\\\\")["']?)[^\\s"'&\\\\]{4,}`, "gi"),
  // After a colon or a flag, a plain word with more words behind it is a sentence: "password: must be longer".
  new RegExp(
    `(${SECRET_NAME}(?:: | = )|--[a-z-]{0,20}${SECRET_NAME} (?!-))(?![a-z]{1,20}[,.]? [a-z])[^\\s"']{4,}`,
    "gi",
  ),
];
/** A parser's token is no credential. */
const PARSER_TOKEN = /(?:unexpected|unknown|illegal|unrecognized) $/i;

export function withoutSecrets(text: string, secrets: readonly string[]): string {
  // The longest goes first, or one secret inside another would leave the rest of that showing.
  const literals = secrets.filter(Boolean).sort((first, second) => second.length - first.length);
  return literals.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** Masks the `known` secrets and anything shaped like a credential. */
export function redact(text: string, known: readonly string[] = []): string {
  return SECRET_SHAPES.reduce((rest, pattern) => rest.replace(pattern, mask), withoutSecrets(text, known));
}

function mask(found: string, kept: string, at: number, text: string): string {
  return /^token: /i.test(kept) && PARSER_TOKEN.test(text.slice(Math.max(0, at - 13), at)) ? found : kept + MASK;
}
