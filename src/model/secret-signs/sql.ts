/** Functions that take a key, a passphrase or a salt. */
const KEYED_CALL =
  /(?<!\w)(?=\w{1,60}[`"]?\s{0,8}\()(?:\w*(?:crypt|cipher|hmac|passphrase|password|secret|tokeni[sz]e|pseudonym)\w*|(?:aes|des|pgp|fpe|jwt)_\w+|sha\d*(?:_\d+)?|md5|digest|hash\w*|sign)[`"]?\s{0,8}\(/gi;
/** A literal, which has doubled quotes where the SQL is itself inside a string, or a bracket. */
const TOKEN = /('')(?![\s,)']|$)(?:(?!'')[\s\S])*(?:'')?|(')(?:[^']|'')*'?|(")[^"]*"?|0x[a-f\d]+|[()]/gi;
/** Separators, JSON paths, and the names of algorithms and encodings. */
const PLAIN_LITERAL =
  /^(\W{0,2}|\$\.[\w.]+|(aes|sha|md|des|hmac)[\d_-]{0,6}(-?(cbc|ecb|gcm))?|cbc|ecb|gcm|hex|base64|utf-?8)$/i;

/** Hides every literal among the arguments of such a call, since databases differ in which one is the key. */
export function redactKeyArguments(sql: string, mark: string): string {
  let [clean, copiedTo, readTo] = ['', 0, 0];
  for (const call of sql.matchAll(KEYED_CALL)) {
    if (call.index < readTo) continue;
    TOKEN.lastIndex = call.index + call[0].length;
    for (let depth = 1; depth > 0; ) {
      const token = TOKEN.exec(sql);
      readTo = token ? TOKEN.lastIndex : sql.length;
      if (!token) break;
      const [text, quote = ''] = [token[0], token[1] ?? token[2] ?? token[3]];
      if (text === '(' || text === ')') depth += text === '(' ? 1 : -1;
      else if (!PLAIN_LITERAL.test(text.slice(quote.length, text.length - quote.length))) {
        clean += sql.slice(copiedTo, token.index) + quote + mark + quote;
        copiedTo = readTo;
      }
    }
  }
  return clean + sql.slice(copiedTo);
}
