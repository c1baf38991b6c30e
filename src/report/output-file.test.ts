import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { writeOutputs } from './output-file.ts';

test('a folder in the place of one file leaves the earlier files of the set as they were', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a.csv'), 'earlier');
  mkdirSync(join(folder, 'b.csv'));
  const files = ['a.csv', 'b.csv'].map((name) => ({ name, content: 'new' }));
  await expect(writeOutputs(folder, files)).rejects.toThrow(/Cannot write .*b\.csv: it is a folder/);
  expect([readdirSync(folder), readFileSync(join(folder, 'a.csv'), 'utf8')]).toEqual([['a.csv', 'b.csv'], 'earlier']);
});
