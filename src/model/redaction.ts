/** Finds secrets that we were never told of, in other people's configs and SQL. `scrub` hides our own. */

export const REDACTED = '***REDACTED***';

const SECRET_WORD =
  /(password|passwd|passphrase|secret|token|credential|pwd|(api|access|private|account|secret|auth|app|master|shared|license)key)s?\d*$|^((db)?pass|pw|salt|sensitive|creds|keyfile|keytab|authorization|userinfo|sig|signature|sas|jwt|cookie|license|pin)$/;
const SECRET_PHRASE =
  /\b(user info|access key id|key (json|data|base64|content|pem|value)|auth (header|value))$|\bauth$/;
/** After a secret word, these say something about the secret: `oauth2.token.url`, `credentials.source`. */
const DESCRIBING_WORD =
  /^(url|uri|endpoint|source|mode|type|class|providers?|enabled?|ms|seconds|minutes|size|name|path|location|property|method|format|id|arn|region|algorithm|fields?|columns?|topic|factor|interval|timeout|prefix|pointer|param|parameter|policy|strategy|version|scope|user|username|host|servers|protocol|mechanism)$/;
/** A `key` that follows one of these belongs to a record or a table. Any other is taken for a credential. */
const DATA_KEY_OWNER =
  /^(message|record|routing|partition|primary|foreign|hash|sort|range|row|object|s3|output|input|header|unique|id|field|static|kafka|public|transforms|distribution|clustering|shard|group|dedup|merge|cache)$/;
/** Flags, masks and references to a config provider. */
const HARMLESS_VALUE = /^(|true|false|\*+|\$\{[^{}]+\})$/i;

function wordsOf(key: string): string[] {
  return key
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

function isSecretKey(key: string): boolean {
  const words = wordsOf(key);
  const last = words.at(-1) ?? '';
  if (SECRET_PHRASE.test(words.join(' '))) return true;
  if (DESCRIBING_WORD.test(last)) return false;
  if (words.some((word) => SECRET_WORD.test(word))) return true;
  return /^keys?\d?$/.test(last) && words.length > 1 && !DATA_KEY_OWNER.test(words.at(-2) ?? '');
}

/** Each pattern's first group is what stands before the secret. Repeats that can fail are bounded, to keep time linear. */
const SECRET_SHAPES = [
  // A password in a URL is seldom escaped, so it runs to the last @ before any parameter. Digits are a port.
  /(:\/\/[^\s/:@?;]{0,128}:)(?!\d{1,5}[/?;,'])(?:(?:(?![?;&][\w.]{1,40}=|:\/\/)[^\s"]){1,256}|[^\s"@]{1,256})(?=@)/g,
  /(https?:\/\/)[\w-]{20,256}(?=@)/g,
  /(jdbc:oracle:\w{1,8}:[^\s/@:]{1,128}\/)\S{1,256}(?=@)/g,
  /((?:password|pwd|secret|token|key)%3D)(?:(?!%26|%3B)[^&\s"'])+/gi,
  /(hooks\.slack\.com\/\w{1,20}\/|\/api\/webhooks\/|\.webhook\.office\.com\/)[^\s"']+/g,
  /(\bBearer\s{1,8})[\w.~+/=-]{6,}/gi,
  // A header's value can stand under a key of its own, with nothing but its scheme to mark it.
  /((?:^|["'])(?:Basic|Token|ApiKey|Splunk) )[\w.~+/=-]{12,4096}(?=$|["'])/g,
  /(<(?:\w{1,20}:)?\w{0,30}(?:password|secret|token|apikey)(?:\s[^<>]{0,300})?>)[^<\s][^<]*/gi,
  /(--(?:password|secret|token|api-key)\s{1,8})\S+/gi,
  /(\b(?:IDENTIFIED\s{1,8}BY|PASSWORD)\s{1,8}')(?:[^']|'')+/gi,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:(?!-----END)[\s\S])+/g,
  /()(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:AKIA|ASIA)[A-Z\d]{16}\b)/g,
];

/**
 * `password=`, `"token": ` and `'api-key' = `, also inside a JSON string. After a host, a colon starts a port.
 * A reference to a config provider is matched only to step over it.
 */
const ASSIGNMENT =
  /\$\{[^{}$]{1,500}\}|(?<![\w.-])([\w.-]{1,200})(\\?["'`]?\s{0,20}(?:=>?|:(?!\/\/|\d{1,5}(?:[\s,/;?"']|$)))\s{0,20})/g;

/** The group is the opening mark. */
const QUOTED_VALUES = [
  /(\\")(?:(?!\\")[\s\S])*/y,
  /('')(?![\s,;)']|$)(?:(?!'')[\s\S])*/y,
  /(")(?:[^"\\]|\\[\s\S]|"")*/y,
  /(')(?:[^'\\]|\\(?!'(?:[\s,;)]|$))[\s\S]|\\|'')*/y,
  /(\{)(?:[^}]|\}\})*/y,
  /(\[)[^\]]*/y,
];

/** A quote ends a bare value only where it looks like the end of a string around it. */
function bareValue(enders: string): RegExp {
  return new RegExp(String.raw`()(?:[^${enders}"']|["'](?![\s,)}\]]|$))*`, 'y');
}

const [IN_QUERY, IN_LIST, IN_HEADERS, IN_WORDS] = [
  bareValue('&\\s'),
  bareValue(';\\n'),
  bareValue(',|}\\n'),
  bareValue(';&\\s'),
];

/** What ends a bare value depends on what it stands in, which the text before its key shows. */
function bareValueAfter(before: string, separator: string, isInList: boolean): RegExp {
  if (/[?&]$/.test(before)) return IN_QUERY;
  if (separator.includes(':')) return IN_HEADERS;
  return /;\s?$/.test(before) || (before === '' && isInList) ? IN_LIST : IN_WORDS;
}

/** Where the value that starts at `start` lies, without its quotes. */
function valueSpan(text: string, start: number, bare: RegExp): [from: number, to: number] {
  for (const shape of [...QUOTED_VALUES, bare]) {
    shape.lastIndex = start;
    const opening = shape.exec(text)?.[1];
    if (opening !== undefined) return [start + opening.length, shape.lastIndex];
  }
  return [start, start];
}

function redactAssignments(text: string): string {
  let [clean, copiedTo] = ['', 0];
  const isList = /;[\w ]{1,40}=/.test(text);
  for (const { 0: whole, 1: key = '', 2: separator = '', index } of text.matchAll(ASSIGNMENT)) {
    const before = text.slice(Math.max(0, index - 2), index);
    // In `//token:...@host` the word is a user, and the URL's own pattern has seen to the rest.
    if (index < copiedTo || (separator === ':' && before === '//')) continue;
    const isQueryKey = /[?&]$/.test(before) && /^(key|code)$/i.test(key);
    if (!isQueryKey && !isSecretKey(key)) continue;
    const [from, to] = valueSpan(text, index + whole.length, bareValueAfter(before, separator, isList));
    if (HARMLESS_VALUE.test(text.slice(from, to))) continue;
    clean += text.slice(copiedTo, from) + REDACTED;
    copiedTo = to;
  }
  return clean + text.slice(copiedTo);
}

/** Hides the secrets inside URLs, connection strings, JAAS, headers, JSON and SQL, and keeps what is around them. */
export function redactText(text: string): string {
  const hide = (whole: string, before: string): string =>
    HARMLESS_VALUE.test(whole.slice(before.length)) ? whole : before + REDACTED;
  return redactAssignments(SECRET_SHAPES.reduce((clean, shape) => clean.replace(shape, hide), text));
}

const SHORTEST_TRACED_SECRET = 6;
/** A weak password can equal a user, database or topic, and hiding those would give it away. */
const NAMING_KEY = /(name|user|class|topics?|prefix|database|host|db)$/i;

/** Their values pair one name with another, as in `password:password_hash`. */
const RENAMING_KEY = /(renames|2\w+[._]?map|\.spec)$/i;

/** A secret key's value goes whole, and so do its copies in other values. */
export function redactConfig(config: ReadonlyMap<string, string>): Map<string, string> {
  const hidden = new Map([...config].filter(([key, value]) => isSecretKey(key) && !HARMLESS_VALUE.test(value)));
  const traced = [...hidden.values()].filter((secret) => secret.length >= SHORTEST_TRACED_SECRET);
  const redactValue = (key: string, value: string): string => {
    if (hidden.has(key)) return REDACTED;
    if (RENAMING_KEY.test(key) && /^[\w\s.,:-]*$/.test(value)) return value;
    return NAMING_KEY.test(key) ? redactText(value) : traced.reduce(withoutCopies, redactText(value));
  };
  return new Map([...config].map(([key, value]) => [redactText(key), redactValue(key, value)]));
}

/** Only copies that stand alone: the password `postgres` is not in `jdbc:postgresql`. */
function withoutCopies(text: string, secret: string): string {
  return text.replaceAll(secret, (copy, at: number) =>
    /[a-z\d]/i.test((text[at - 1] ?? '') + (text[at + copy.length] ?? '')) ? copy : REDACTED,
  );
}
