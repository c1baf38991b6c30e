import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/cli.ts';
import { UsageError } from '../../model/errors.ts';
import { toCsv } from '../csv.ts';
import { GROUP_LIST, SCHEMA_LIST, statementList, TOPIC_LIST } from './formats.ts';
import { readList } from './read-list.ts';

const folder = scratchFolder();
const CLEAN = 'topic_name,partition_count,orphan_candidate\nold-a,1,True\norders,6,False\nold-b,3,True\n';

function file(content: string | Buffer, name = 'list.csv') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function chosen(paths: string | string[], format = TOPIC_LIST, place?: string) {
  return readList([paths].flat(), format, place === undefined ? undefined : [place]).chosen.map(({ name }) => name);
}

describe('a list as people save it', () => {
  test.each([
    ['as written', CLEAN],
    ['with a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['with old Mac line ends', CLEAN.replaceAll('\n', '\r')],
    ['as UTF-16 with tabs', Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
    ['with semicolons and a sep line', `sep=;\n${CLEAN.replaceAll(',', ';')}`],
    ['in capitals', CLEAN.replace(/True|False|topic_name|orphan_candidate/g, (word) => word.toUpperCase())],
    ['with spaced headers', CLEAN.replace('topic_name', ' Topic Name ')],
    ['reordered', 'orphan_candidate,topic_name\ntrue,old-a\nfalse,orders\ntrue,old-b'],
    ['with blank rows and a footer', `${CLEAN.replace('orders', ',,\n\norders')},,\nTotal,10,\n`],
    ['with a title that names a column', `Review of "old" topics, by topic_name,\ntopic_name\n\n${CLEAN}`],
    [
      'fully quoted',
      stringify(
        CLEAN.trim()
          .split('\n')
          .map((line) => line.split(',')),
        { quoted: true },
      ),
    ],
    ['with a cleared cell', CLEAN.replace('False', '')],
    ['with a row commented out', `${CLEAN}#old-c,1,True\n`],
    ['joined to itself', CLEAN + CLEAN],
    ['as one column', 'topic_name\nold-a\nold-b\n'],
    ['as one column with padding', '"Topic name";;\r\n"old-a";;\r\n;;\r\nold-b;;\r\n'],
    ['as quoted names', `"old-a"\n'old-b',\n`],
    ['in a Markdown fence', '```csv\ntopic_name\nold-a\nold-b\n```\n'],
    ['in German', CLEAN.replaceAll('True', 'WAHR').replace('False', 'FALSCH')],
    ['in Turkish', CLEAN.replaceAll('True', 'DOĞRU').replace('False', 'YANLIŞ')],
    ['as plain names', '# reviewed\n old-a \n\nold-b\nold-a\n'],
  ])('%s gives the same items', (_, content) => {
    expect(chosen(file(content))).toEqual(['old-a', 'old-b']);
  });

  test.each([
    ['no candidate column', 'topic_name,partition_count\nold-a,1\n', /no orphan_candidate column/],
    ['a note beside bare names', 'topic_name,\nold-a,\norders,keep\n', /Line 3 .* more cells/],
    ['Windows-1252', Buffer.from(`${CLEAN}# Süd\n`, 'latin1'), /not UTF-8 .*Windows-1252/],
    ['a misspelt name column', CLEAN.replace('topic_name', 'topic'), /no topic_name column/],
    ['two candidate columns', CLEAN.replace('partition_count', 'orphan_candidate'), /more than one orphan_candidate/],
    ['no header', 'old-a,1,True\n', /Line 1 .* has several cells/],
    ['an unreadable choice', CLEAN.replace('False', 'maybe'), /Line 3 .* "maybe"/],
    ['a shifted row', CLEAN.replace('orders,6', 'orders,6,True'), /Line 3 .* more cells/],
    ['a chosen row with no name', CLEAN.replace('old-b', ''), /Line 4 .* topic_name is blank/],
    ['an open quote', CLEAN.replace('orders', '"orders'), /quotation mark/],
    ['an ambiguous time', 'topic_name,orphan_candidate,scanned_at\na,True,01/02/2027 10:00\n', /more than one way/],
    ['a workbook', Buffer.from('PK\x03\x04\x14\0\0\0'), /not a text file/],
  ])('%s is refused with its cause', (_, content, message) => {
    expect(() => chosen(file(content))).toThrow(message);
  });
});

describe('several files', () => {
  const row = (name: string, choice: string, day: number, verdict = choice === 'True' ? 'unused' : 'in_use') =>
    `topic_name,orphan_candidate,scanned_at,verdict\n${name},${choice},2027-01-0${day}T00:00:00Z,${verdict}\n`;

  test("the newest of an audit's rows about an item wins, in any order", () => {
    const paths = [
      file(row('a', 'True', 1), '1.csv'),
      file(row('a', 'False', 2), '2.csv'),
      file(row('b', 'False', 1), '3.csv'),
      file(row('b', 'True', 2), '4.csv'),
    ];
    expect(chosen(paths)).toEqual(['b']);
    expect(chosen(paths.toReversed())).toEqual(['b']);
  });

  test.each([
    ['False', 'unused'],
    ['FALSCH', 'quiet'],
    ['', 'unused'],
    ['False', ''],
  ])("yesterday's %j beside the verdict %j is a reviewer's no, and beats today's yes", (choice, verdict) => {
    const paths = [file(row('a', choice, 1, verdict), 'reviewed.csv'), file(row('a', 'True', 2), 'today.csv')];
    for (const order of [paths, paths.toReversed()]) {
      expect(readList(order, TOPIC_LIST)).toEqual({
        chosen: [],
        notes: ['Left out a, to which a reviewer said no.'],
      });
    }
  });

  test('a reviewed copy that says no beats its original', () => {
    const paths = [file(row('a', 'False', 1), 'reviewed.csv'), file(row('a', 'True', 1), 'original.csv')];
    expect([chosen(paths), chosen(paths.toReversed())]).toEqual([[], []]);
  });

  test('files with no scan time go by when they were saved', () => {
    const [older, newer] = [
      file('topic_name,orphan_candidate,verdict\na,False,held\n', 'older.csv'),
      file('a\n', 'newer.txt'),
    ];
    utimesSync(older, 1000, 1000);
    expect(chosen([newer, older])).toEqual(['a']);
  });
});

describe('a list about other clusters', () => {
  const both = 'topic_name,orphan_candidate,cluster_id\na,True,lkc-1\nb,True,lkc-2\na,False,lkc-2\n';

  test('gives the rows of the chosen cluster, and counts the rest', () => {
    const list = readList([file(both)], TOPIC_LIST, ['lkc-1']);
    expect(list).toMatchObject({ chosen: [{ name: 'a' }], notes: ['Left out 2 rows about lkc-2.'] });
  });

  test("is refused if no row is for it, or if an original script's file name says so", () => {
    expect(() => chosen(file(both), TOPIC_LIST, 'lkc-3')).toThrow(/made for lkc-1, lkc-2/);
    expect(() => chosen(file(CLEAN, 'orphaned_topics_lkc-9ny7qv_delete.csv'), TOPIC_LIST, 'lkc-1')).toThrow(
      /lkc-9ny7qv/,
    );
  });
});

test('schema rows keep their context, and statements are chosen by class', () => {
  expect(chosen(file('subject,version,delete_candidate\n:.dev:orders-value,3,True\n'), SCHEMA_LIST)).toEqual([
    ':.dev:orders-value:3',
  ]);
  const statements = file('statement_name,classification\na,IDLE\nb,stuck\nc,ACTIVE\n');
  expect(chosen(statements, statementList(['STUCK']))).toEqual(['b']);
  expect(chosen(statements, statementList(['ALL']))).toEqual(['a', 'b', 'c']);
});

test("a reviewer's no in a statement's idle_candidate stands, and a change of class is none", () => {
  const list = (rows: string, name: string) =>
    file(`statement_name,classification,idle_candidate,verdict\n${rows}`, name);
  const reviewed = list('a,IDLE,FALSCH,quiet\nb,STUCK,True,quiet\nc,STOPPED,False,unused\n', 'reviewed.csv');
  utimesSync(reviewed, 1000, 1000);
  const today = list('a,IDLE,True,unused\nb,IDLE,True,quiet\n', 'today.csv');
  expect(chosen([reviewed, today], statementList(['IDLE', 'STOPPED']))).toEqual(['b', 'c']);
});

test('any names that an audit writes come back exactly, and only the chosen ones', () => {
  const name = fc
    .string({ unit: fc.constantFrom(...'ab =+-@\'",;#\t\né_'), minLength: 1 })
    .filter((text) => text === text.trim() && !text.startsWith('#'));
  const rows = fc.uniqueArray(fc.record({ name, isChosen: fc.boolean() }), { selector: (one) => one.name });
  fc.assert(
    fc.property(rows, (written) => {
      const csv = toCsv(written, { group_id: (one) => one.name, delete_candidate: (one) => one.isChosen });
      expect(chosen(file(csv), GROUP_LIST)).toEqual(written.filter((one) => one.isChosen).map((one) => one.name));
    }),
  );
});

test('no damage to a CSV makes it choose a row that said no, or crashes the reader', () => {
  const damage = fc.tuple(
    fc.nat(CLEAN.length),
    fc.nat(8),
    fc.string({ unit: fc.constantFrom(...',;"\n\t x'), maxLength: 3 }),
  );
  fc.assert(
    fc.property(damage, ([at, removed, inserted]) => {
      try {
        expect(chosen(file(CLEAN.slice(0, at) + inserted + CLEAN.slice(at + removed)))).not.toContain('orders');
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    { numRuns: 500 },
  );
});
