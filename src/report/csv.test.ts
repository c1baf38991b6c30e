import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cellValue, toCsv } from './csv.ts';

const roundTrip = (cells) =>
  parse(toCsv(cells, { cell: (cell) => cell, other: () => 1 }), { columns: true }).map(({ cell }) => cell);

it('keeps formulas as text, and reads every cell back unchanged', () => {
  const text = fc.string({ unit: fc.constantFrom(...`=+-@'",;\t\r\n1.a`) });
  fc.assert(
    fc.property(text, (cell) => {
      const [written] = roundTrip([cell]);
      expect(cellValue(written)).toBe(cell);
      expect(/^[=+\-@\t\r]/.test(written) && Number.isNaN(Number(written))).toBe(false);
    }),
  );
});

it('writes unknown as blank, never as zero', () => {
  expect(roundTrip([undefined, 0, true, '-1.5000', '=cmd|calc'])).toEqual(['', '0', 'True', '-1.5000', "'=cmd|calc"]);
});
