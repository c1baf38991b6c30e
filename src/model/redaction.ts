/** Finds secrets that we were never told of, in other people's configs and SQL. `scrub` hides our own. */

import { isSecretSetting } from './secret-signs/keys.ts';
import { replaceRandomRuns } from './secret-signs/look.ts';
import { redactKeyArguments } from './secret-signs/sql.ts';
import { redactUrls } from './secret-signs/urls.ts';

export const REDACTED = '***REDACTED***';

/** Flags, masks and references to a config provider. */
const HARMLESS_VALUE = /^(|true|false|\*+|\$\{[^{}]+\})$/i;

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
  /()(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk_live_|AIza)[\w-]{16,}/g,
  /(;base64,)[\w+/=-]+/g,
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
    if (!isQueryKey && !isSecretSetting(key, '')) continue;
    const [from, to] = valueSpan(text, index + whole.length, bareValueAfter(before, separator, isList));
    const value = text.slice(from, to);
    if (HARMLESS_VALUE.test(value)) continue;
    if (!isQueryKey && !isSecretSetting(key, value)) continue;
    clean += text.slice(copiedTo, from) + REDACTED;
    copiedTo = to;
  }
  return clean + text.slice(copiedTo);
}

/** Messages and SQL are full of ids, which look as random as keys. A Kafka id has 22 characters. */
const SHORTEST_RANDOM_IN_TEXT = 24;
const SHORTEST_RANDOM_SETTING = 16;

/** Hides the secrets inside URLs, connection strings, JAAS, headers, JSON and SQL, and keeps what is around them. */
export function redactText(text: string): string {
  const hide = (whole: string, before: string): string =>
    HARMLESS_VALUE.test(whole.slice(before.length)) ? whole : before + REDACTED;
  const shaped = SECRET_SHAPES.reduce((clean, shape) => clean.replace(shape, hide), text);
  const placed = redactKeyArguments(redactUrls(redactAssignments(shaped), REDACTED), REDACTED);
  return replaceRandomRuns(placed, SHORTEST_RANDOM_IN_TEXT, REDACTED);
}

const SHORTEST_TRACED_SECRET = 6;
/** A weak password can equal a user, database or topic, and hiding those would give it away. */
const NAMING_KEY = /(name|user|class|topics?|prefix|database|host|db)$/i;

/** Their values pair one name with another, as in `password:password_hash`. */
const RENAMING_KEY = /(renames|2\w+[._]?map|\.spec)$/i;

/** Their values are names, however random they look. */
const ADDRESS_KEY = /(topics?|class|host(name)?s?|servers|database|bucket)([._]?name)?$|^name$|prefix$/i;
const NAME_OR_HOST = /^\s?[\w.$-]+(:\d+)?$/;

/**
 * A secret key's value goes whole, and so do its copies in other values. `declared` has the keys that the plugin
 * itself calls passwords.
 */
export function redactConfig(
  config: ReadonlyMap<string, string>,
  declared: ReadonlySet<string> = new Set(),
): Map<string, string> {
  const hidden = new Map(
    [...config].filter(
      ([key, value]) => (declared.has(key) || isSecretSetting(key, value)) && !HARMLESS_VALUE.test(value),
    ),
  );
  const traced = [...hidden.values()].filter((secret) => secret.length >= SHORTEST_TRACED_SECRET);
  const redactValue = (key: string, value: string): string => {
    if (hidden.has(key)) return REDACTED;
    if (RENAMING_KEY.test(key) && /^[\w\s.,:-]*$/.test(value)) return value;
    if (ADDRESS_KEY.test(key) && value.split(',').every((item) => NAME_OR_HOST.test(item))) return value;
    const isOneWord = /^[\w+/=-]+$/.test(value);
    const clean = isOneWord ? replaceRandomRuns(value, SHORTEST_RANDOM_SETTING, REDACTED) : value;
    return NAMING_KEY.test(key) ? redactText(value) : traced.reduce(withoutCopies, redactText(clean));
  };
  return new Map([...config].map(([key, value]) => [redactText(key), redactValue(key, value)]));
}

/** Only copies that stand alone: the password `postgres` is not in `jdbc:postgresql`. */
function withoutCopies(text: string, secret: string): string {
  return text.replaceAll(secret, (copy, at: number) =>
    /[a-z\d]/i.test((text[at - 1] ?? '') + (text[at + copy.length] ?? '')) ? copy : REDACTED,
  );
}
