import fc from 'fast-check';
import { expect, it } from 'vitest';
import { UsageError } from '../../model/errors.ts';
import { parseOwnerSheet } from './owner-sheet.ts';

const rowsOf = (text) => parseOwnerSheet(text, 'owners.csv').map(({ line, ...row }) => row);

it.each([
  ['clean', 'topic,team,share,from\norders,Café Crew,12.5,2027-01-05\n'],
  [
    'with a title, semicolons and notes',
    'Owners;;\r\n\r\nNote;Topic Name;Owner;Share (%);From\r\nx;orders;Café Crew;12,50 %;2027/1/5\r\n;;;;\r\n',
  ],
  [
    'pasted, with an unfilled row',
    'topic\tteam\tshare\tfrom\n orders\u00a0\tCafe\u0301\u00a0Crew\t12.5%\t2027-01-05 00:00:00\nlater\t\t\t',
  ],
  ['with a team and a person', 'owner,team,topic,share,from\nsomebody,"Café Crew",orders,12.5,2027-01-05'],
])('reads a sheet that is %s', (_, text) => {
  expect(rowsOf(text)).toEqual([{ topic: 'orders', team: 'Café Crew', share: 1250, from: '2027-01-05' }]);
});

it.each([
  ['', 'has no topic column'],
  ['topic,group\na,b', 'has no team column'],
  ['topic,team,team\na,b,c', 'more than one team column'],
  ['topic,team\n,A', 'Line 2 of owners.csv names a team, but its topic is blank'],
  ['topic,team\na,b,c', 'more cells than the header'],
  ['topic,team\na b,A', '"a b" as its topic'],
  ['topic,team\na,#N/A', '"#N/A" as its team'],
  ['topic,team,share\na,A,160', '"160" as its share'],
  ['topic,team,from\na,A,01/02/2027', '"01/02/2027" as its from'],
  ['topic,team,from,to\na,A,2027-02-01,2027-01-01', 'a from that is after its to'],
])('refuses %j', (text, message) => {
  expect(() => rowsOf(text)).toThrow(message);
});

it('gives rows or a clear refusal for any text', () => {
  const piece = fc.constantFrom(
    'topic',
    'team',
    'share',
    'to',
    ',',
    ';',
    '\n',
    '\r',
    '"',
    'a',
    '*',
    '{',
    '50',
    '#',
    ' ',
  );
  const isHandled = fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
    let rows = [];
    try {
      rows = rowsOf(`topic,team,share\n${pieces.join('')}`);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
    expect(rows.filter(({ topic, team }) => !topic || !team)).toEqual([]);
  });
  fc.assert(isHandled, { seed: 15, numRuns: 300 });
});
