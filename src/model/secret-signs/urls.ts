import { looksRandom, UUID } from './look.ts';

const WEB_URL = /(\b(?:https?|wss?):\/\/[^\s/?#"'<>]+)([^\s?#"'<>]*)([^\s"<>]*)/gi;
const TELLING_SEGMENT = /^(tokens?|secrets?|(api[_-]?)?keys?|passwords?|(web)?hooks?)$/i;
/** Any other parameter may be a credential under a name of its own. */
const PLAIN_PARAMETER =
  /^(user(name)?|db|database|table|index|format|type|mode|sort|order(_?by)?|fields|select|expand|include|lang|locale|region|(api[_-]?)?version|next|redirect(_ur[il])?|topics?|status|state|precision|org|bucket)$/i;
/** Small numbers, dates, flags and placeholders. */
const PLAIN_VALUE = /^(|true|false|\d{1,5}|\d{4}-\d\d-\d\d[\d:.TZ+-]*|\$?\{[^{}]*\}|\*+(REDACTED\*+)?)$/i;

/** Hides what may be a token in the path or the query of a web address. Its host stays. */
export function redactUrls(text: string, mark: string): string {
  return text.replace(WEB_URL, (_, origin: string, path: string, query: string) => {
    const segments = path.split('/');
    const cleanPath = segments.map((segment, at) => (isToken(segment, segments[at - 1] ?? '') ? mark : segment));
    // A quote that closes the string around the address is no part of it.
    const cleanQuery = query.replace(
      /([?&#])(?:([^=&#]*)=)?((?:[^&#']|'(?![,);]|$))*)/g,
      (whole, start: string, name: string | undefined, value: string) => {
        if (name === undefined) return isToken(value, '') ? start + mark : whole;
        const isPlain = PLAIN_VALUE.test(value) || (PLAIN_PARAMETER.test(name) && !looksRandom(value));
        return isPlain ? whole : `${start}${name}=${mark}`;
      },
    );
    return origin + cleanPath.join('/') + cleanQuery;
  });
}

function isToken(segment: string, previous: string): boolean {
  if (PLAIN_VALUE.test(segment)) return false;
  if (TELLING_SEGMENT.test(previous) && !/^([a-z_-]{1,15}|v\d)$/.test(segment)) return true;
  return UUID.test(segment) || looksRandom(segment) || /(?=[a-z]{0,19}\d)[a-z\d]{20}/i.test(segment);
}
