import { expect, test } from 'vitest';
import { RecordIds } from './record-ids.ts';

const GUID = '0f8fad5b-d9cb-469f-a165-70867728950e';
const hex = (text: string) => Buffer.from(text.replaceAll('-', ''), 'hex');

function wholeScan(add: (ids: RecordIds) => void) {
  const ids = new RecordIds();
  add(ids);
  ids.reachedEnd = true;
  return ids;
}

test('an id is found in the wire-format prefix or in a header', () => {
  const ids = wholeScan((scan) => {
    scan.addPayload(hex('00000186a1'));
    scan.addHeader('__key_schema_id', hex('0000000007'));
    scan.addHeader('other', hex('0000000008'));
    for (const bytes of [null, hex('00000000'), hex('0100000009')]) scan.addPayload(bytes);
  });
  expect([100_001, 7, 8, 9, 0].map((id) => ids.carries({ id, guid: undefined }))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test('records that name guids prove nothing about a version whose guid is not known', () => {
  const ids = wholeScan((scan) => scan.addHeader('__value_schema_id', hex(`01${GUID}`)));
  expect([GUID, GUID.replace('0f', 'aa'), undefined].map((guid) => ids.carries({ id: 1, guid }))).toEqual([
    true,
    false,
    undefined,
  ]);
});

test('a scan cut short can find an id, and cannot rule one out', () => {
  const ids = new RecordIds();
  ids.addPayload(hex('0000000001'));
  expect([1, 2].map((id) => ids.carries({ id, guid: undefined }))).toEqual([true, undefined]);
});
