import { expect, test } from 'vitest';
import { declaringFiles, topicBlock } from '../../test/support/declared.ts';
import { codeOwnersOf } from './codeowners.ts';
import { findDeclarations } from './find.ts';

const TWO_FILES = { 'shop/a.tf': topicBlock('a'), 'shop/eu/b.tf': topicBlock('b') };

async function owners(texts: Record<string, string>) {
  const files = await declaringFiles(texts);
  const found = codeOwnersOf(findDeclarations(files).declarations, files.repository, () => files.folders[0]);
  return ['a', 'b'].map((topic) => found.get(topic)?.join() ?? '');
}

test.each([
  ['* @acme/platform\n*.tf @acme/platform', ['', '']],
  ['\ufeff/shop/ @acme/shop @ann # ours\r\n/shop/eu/ @acme/eu\r\n', ['shop', 'eu']],
  ['/shop/eu/ @acme/eu\n/shop/ @acme/shop', ['shop', 'shop']],
  ['/shop/ @acme/shop\n/shop/eu/', ['shop', '']],
  ['/shop/ @acme/shop\n* @acme/platform', ['', '']],
  ['shop/* @ann', ['@ann', '']],
  ['/Shop/ @acme/shop\n/sho[p]/ @acme/shop\n# /shop/ @acme/shop', ['', '']],
  ['b.tf @acme/x @acme/y', ['', 'x,y']],
])('%j', async (rules, expected) => {
  expect(await owners({ ...TWO_FILES, CODEOWNERS: rules })).toEqual(expected);
});

test('the file in .github wins', async () => {
  expect(await owners({ ...TWO_FILES, CODEOWNERS: 'shop @a/x', '.github/CODEOWNERS': 'eu @a/y' })).toEqual(['', 'y']);
});

test('one central file names no owner', async () => {
  expect(await owners({ 't.tf': topicBlock('a') + topicBlock('b'), CODEOWNERS: 't.tf @a/x' })).toEqual(['', '']);
});
