import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isResumable, tablesOf, viewDefinedBy } from './sql.ts';

const tables = (sql: string) => [...new Set(tablesOf(sql).map(({ table }) => table))].sort();

test.each<[string, string[]]>([
  ['INSERT INTO out SELECT a, b FROM src WHERE c IN (1, 2)', ['out', 'src']],
  ['insert into `a.b-c` select * from `env`.`db`.`d.e`', ['a.b-c', 'd.e']],
  ['SELECT * FROM a x, b AS y JOIN c ON x.i = c.i, d GROUP BY k, l', ['a', 'b', 'c', 'd']],
  ['SELECT * FROM (SELECT k, v FROM a), b', ['a', 'b']],
  ["SELECT * FROM a /*+ OPTIONS('k' = 'v') */ JOIN b FOR SYSTEM_TIME AS OF a.t ON a.k = b.k", ['a', 'b']],
  ['CREATE TABLE IF NOT EXISTS t AS SELECT * FROM s', ['s', 't']],
  [
    'EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT * FROM b; INSERT INTO c (x, y) SELECT * FROM d; END;',
    ['a', 'b', 'c', 'd'],
  ],
  ["SELECT 'FROM nothing' FROM a -- JOIN comment\n/* FROM other */", ['a']],
  ['SELECT * FROM `orders$errors`', ['orders']],
  ["CREATE TABLE t WITH ('error-handling.log.target' = 'bad') AS SELECT * FROM s", ['bad', 's', 't']],
  ['SELECT CURRENT_TIMESTAMP', []],
])('%s uses %j', (sql, expected) => expect(tables(sql)).toEqual(expected));

test('a windowing function does not hide its table', () => {
  expect(tables("SELECT * FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR($rowtime), INTERVAL '1' HOUR))")).toContain(
    'clicks',
  );
  expect(tables('SELECT * FROM TUMBLE(DATA => TABLE clicks, TIMECOL => DESCRIPTOR(t))')).toContain('clicks');
});

test('a name keeps its catalog and database', () => {
  expect(tablesOf('SELECT * FROM prod.`lkc-1`.t')).toEqual([{ catalog: 'prod', database: 'lkc-1', table: 't' }]);
});

test('a view is known by its definition', () => {
  expect(viewDefinedBy('CREATE VIEW IF NOT EXISTS db.`v-1` AS SELECT * FROM t')).toBe('v-1');
  expect(viewDefinedBy('SELECT view FROM t')).toBeUndefined();
});

test.each([
  ['-- note\ninsert into a select * from b', true],
  ['CREATE TABLE a AS (SELECT * FROM b)', true],
  ['EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT 1; END;', true],
  ['SELECT * FROM b', false],
  ['CREATE TABLE a (x INT, y AS x + 1)', false],
])('%s can be resumed: %s', (sql, expected) => expect(isResumable(sql)).toBe(expected));

test('any legal topic is found, whatever text and comments stand before it', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[\w.-]{1,30}$/), fc.string(), (topic, noise) => {
      const sql = `SELECT '${noise.replaceAll("'", "''")}' -- ${noise}\nFROM \`${topic}\``;
      expect(tables(sql)).toEqual([topic]);
    }),
  );
});

test('any text can be read', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('FROM ', '(', ')', '`', "'", '.', ',', 'a', '/*') }), (sql) =>
      Array.isArray(tablesOf(sql)),
    ),
  );
});
