/** What a key's name says about its value. */

const SECRET_WORD =
  /(password|passwd|passphrase|passcode|secret|token|credential|pwd|(api|access|private|account|secret|auth|app|master|shared|license|encryption|signing)key)s?\d*$|^((db)?pass|pw|psk|salt|pepper|sensitive|creds|authorization|userinfo|sig|signature|sas|jwt|bearer|cookie|licen[cs]e|pin|otp|community)$/;
const SECRET_PHRASE =
  /\b(user info|access key id|external id|key (json|data|base64|content|pem|value)|auth (header|value|code|string))$|\bauth$/;
/** The value is a file's path, or else the file itself. */
const KEY_FILE = /(key|trust) ?store|\b(keyfile|keytab|pem(file)?|pfx|p12|jks|wallet)\b|sslkey|\bkey file\b/;
/** After a secret word, these say something about the secret: `oauth2.token.url`, `credentials.source`. */
const DESCRIBING_WORD =
  /^(url|uri|endpoint|source|mode|type|class|providers?|enabled?|ms|seconds|minutes|size|name|keyname|property|method|format|arn|region|algorithm|fields?|columns?|topic|factor|interval|timeout|prefix|pointer|param|parameter|policy|strategy|version|scope|user|username|host|servers|protocol|mechanism)$/;
const PLACE_WORD = /^(path|location|file|dir)$/;
/** A `key` that follows one of these belongs to a record or a table. Any other is taken for a credential. */
const DATA_KEY_OWNER =
  /^(message|record|routing|partition|primary|foreign|hash|sort|range|row|object|s3|output|input|header|unique|id|field|static|kafka|public|transforms|distribution|clustering|shard|group|dedup|merge|cache|timestamp)$/;
/** Base64 has slashes too, but no dot, and no file's path is this long. */
const FILE_PATH = /^(?:file:)?(?:[a-z]:)?(?=.*\.|(?:[/\\][\w@ -]{1,24})+\/?$)[\w@ ./\\~${}:-]{1,300}$/i;

function wordsOf(key: string): string[] {
  return key
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** A telling word counts anywhere in the key. Where the key may name a file, only a path stays readable. */
export function isSecretSetting(key: string, value: string): boolean {
  const words = wordsOf(key);
  const [phrase, last = ''] = [words.join(' '), words.at(-1)];
  if (SECRET_PHRASE.test(phrase)) return true;
  if (DESCRIBING_WORD.test(last)) return false;
  const isTelling = words.some((word) => SECRET_WORD.test(word));
  if (PLACE_WORD.test(last) || (KEY_FILE.test(phrase) && !SECRET_WORD.test(last))) {
    return (isTelling || KEY_FILE.test(phrase)) && !FILE_PATH.test(value);
  }
  if (isTelling) return true;
  const ofKey = last === 'id' ? words.slice(0, -1) : words;
  return /^keys?\d?$/.test(ofKey.at(-1) ?? '') && ofKey.length > 1 && !DATA_KEY_OWNER.test(ofKey.at(-2) ?? '');
}
