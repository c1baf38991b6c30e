import { expect, it, onTestFinished } from 'vitest';
import { findingTable } from './render/findings.ts';
import { wrapped } from './terminal.ts';

it('wraps a long line under its last column, and leaves short lines and long words whole', () => {
  expect(wrapped('Title\n  ok  one two three four\n  https://example.test/a/long/path', 16).split('\n')).toEqual([
    'Title',
    '  ok  one two',
    '      three four',
    '  https://example.test/a/long/path',
  ]);
});

it('shortens names so that a table of findings fits the terminal', () => {
  const { columns } = process.stdout;
  onTestFinished(() => void Object.assign(process.stdout, { columns }));
  process.stdout.columns = 30;
  const shown = [
    { title: 'name', maxWidth: 48, cell: ({ name }) => name },
    { title: 'verdict', cell: ({ verdict }) => verdict },
  ];
  const finding = { name: 'fulfilment.vehicle.positions-v1', verdict: 'unused', reason: 'Silent.' };
  expect(findingTable([finding], shown, 5)).toBe('  name                 verdict\n  fulfilment.vehicle…  unused');
});
