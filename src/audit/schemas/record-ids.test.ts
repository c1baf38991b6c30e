import { expect, test } from 'vitest';
import { bareGuid, RecordIds } from './record-ids.ts';

const GUID = '0F8FAD5B-d9cb-469f-a165-70867728950e';
const hex = (text: string) => Buffer.from(text.replaceAll('-', ''), 'hex');
const header = (name: string, value: string) => ({ key: Buffer.from(name), value: hex(value) });

test('an id is found in the wire-format prefix or in a header, if the registry has it', () => {
  const read = new RecordIds(new Set([100_001, 0, 6, 7, 8, 9]));
  read.add({
    key: hex('0000000006'),
    value: hex('00000186a1'),
    headers: [header('__key_schema_id', '0000000007'), header('other', '0000000008')],
  });
  for (const value of [null, hex('00000000'), hex('0100000009'), hex('0000000005')])
    read.add({ key: null, value, headers: [] });
  expect(read.ids).toEqual(new Set([6, 100_001, 7]));
});

test('a guid is found in a header', () => {
  const read = new RecordIds(new Set());
  read.add({ key: null, value: null, headers: [header('__value_schema_id', `01${GUID}`)] });
  expect([...read.guids]).toEqual([bareGuid(GUID)]);
});
