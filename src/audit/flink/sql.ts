/** Reads just enough Flink SQL to tell which tables a statement uses. */

export interface TableName {
  catalog: string | undefined;
  database: string | undefined;
  table: string;
}

interface Token {
  kind: 'word' | 'quoted' | 'text' | 'symbol';
  text: string;
}

const TOKEN = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'([^']*(?:''[^']*)*)'?|`([^`]*(?:``[^`]*)*)`?|([\p{L}\d_$]+)|(\S)/gu;
const BEFORE_TABLE = new Set(['FROM', 'JOIN', 'INTO', 'OVERWRITE', 'TABLE', 'UPDATE', 'EXISTS', 'LIKE']);
/** After these, a comma no longer separates tables. */
const AFTER_TABLES = new Set(['SELECT', 'WHERE', 'GROUP', 'HAVING', 'ORDER', 'WINDOW', 'QUALIFY', 'LIMIT', ';']);
const NEVER_TABLES = new Set(['TABLE', 'LATERAL', 'SELECT', 'WITH', 'VALUES', 'IF']);
const DEAD_LETTER_OPTION = 'error-handling.log.target';

function tokensOf(sql: string): Token[] {
  return Array.from(sql.matchAll(TOKEN)).flatMap(([, text, quoted, word, symbol]): Token[] => {
    if (text !== undefined) return [{ kind: 'text', text }];
    if (quoted !== undefined) return [{ kind: 'quoted', text: quoted.replaceAll('``', '`') }];
    if (word !== undefined) return [{ kind: 'word', text: word }];
    return symbol === undefined ? [] : [{ kind: 'symbol', text: symbol }];
  });
}

/** Upper case, or empty for a quoted name or a text, which are never syntax. */
function syntaxOf(token: Token | undefined): string {
  return token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';
}

/** The dotted name that starts at a token. */
function nameAt(tokens: Token[], start: number): TableName | undefined {
  const parts: string[] = [];
  for (let at = start; parts.length < 3; at += 2) {
    const token = tokens[at];
    if (token?.kind !== 'word' && token?.kind !== 'quoted') break;
    parts.unshift(token.text);
    if (syntaxOf(tokens[at + 1]) !== '.') break;
  }
  const [table, database, catalog] = parts;
  // `orders$errors` is a view of the topic `orders`.
  return table === undefined ? undefined : { catalog, database, table: table.replace(/\$\w+$/, '') };
}

/** Errs towards too many: a name that is no table holds a topic only if one is called that. */
export function tablesOf(sql: string): TableName[] {
  const tokens = tokensOf(sql);
  const tables: TableName[] = [];
  // For each open bracket, whether it is within a FROM clause.
  const inFrom = [false];
  let expectsTable = false;
  for (const [at, token] of tokens.entries()) {
    const syntax = syntaxOf(token);
    const name = expectsTable && !NEVER_TABLES.has(syntax) ? nameAt(tokens, at) : undefined;
    if (name) tables.push(name);
    if (token.kind === 'text' && token.text === DEAD_LETTER_OPTION) {
      tables.push({ catalog: undefined, database: undefined, table: tokens[at + 2]?.text ?? '' });
    }
    if (syntax === '(') inFrom.push(expectsTable);
    else if (syntax === ')' && inFrom.length > 1) inFrom.pop();
    else if (syntax === 'FROM' || AFTER_TABLES.has(syntax)) inFrom[inFrom.length - 1] = syntax === 'FROM';
    expectsTable = BEFORE_TABLE.has(syntax) || ((syntax === ',' || syntax === '(') && inFrom.at(-1) === true);
  }
  return tables;
}

/** Every `'key' = 'value'`, as in a WITH clause or a hint. Hints are comments, so the tokens would not show them. */
export function optionsOf(sql: string): [key: string, value: string][] {
  return Array.from(sql.matchAll(/'([\w.-]+)'\s*=\s*'([^']*)'/g), ([, key = '', value = '']) => [key, value]);
}

/** The name of the view that a `CREATE VIEW` or `ALTER VIEW` defines. */
export function viewDefinedBy(sql: string): string | undefined {
  const tokens = /\bVIEW\b/i.test(sql) ? tokensOf(sql) : [];
  const opening = tokens.slice(0, 9).map(syntaxOf);
  const at = opening.indexOf('VIEW');
  if (at < 0 || (opening[0] !== 'CREATE' && opening[0] !== 'ALTER')) return undefined;
  return nameAt(tokens, at + (opening[at + 1] === 'IF' ? 4 : 1))?.table;
}

/** Only `INSERT INTO`, `CREATE TABLE AS` and `EXECUTE STATEMENT SET` can be resumed after a stop. */
export function isResumable(sql: string): boolean {
  const words = tokensOf(sql).map(syntaxOf).join(' ');
  if (/^(INSERT INTO|EXECUTE STATEMENT SET) /.test(words)) return true;
  return words.startsWith('CREATE TABLE ') && / AS (\( )?(SELECT|WITH) /.test(words);
}
