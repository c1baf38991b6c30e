import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { declaringFiles, git } from '../../test/support/declared.ts';
import { folderToApplyIn, unifiedDiff } from './unified-diff.ts';

test.each([
  ['CRLF', 'infra/t.tf', 'a\r\nb\r\nc\r\n', 'a\r\nc\r\n'],
  ['a byte order mark', 'infra/t.tf', '\ufeffa\nb\n', '\ufeffb\n'],
  ['no last line end', 'infra/t.tf', 'a\nb', 'a\nc'],
  ['a deleted file', 'infra/t.yaml', 'a\r\nb', undefined],
  ['an odd name', 'infra/my topics/é "1".tf', 'a\n', 'b\n'],
  ['a folder named as its parent', 'infra/infra/t.tf', 'a\n', 'b\n'],
])('git apply takes %s, from the top, from a subfolder and from beside the files', async (_, name, before, after) => {
  for (const from of ['.', 'infra', 'ops']) {
    const { repository, folders } = await declaringFiles({ [name]: before, 'ops/topicwise.yaml': '' });
    const [top, file] = [folders[0], join(folders[0], name)];
    git(top, 'init');
    const folder = folderToApplyIn([file], join(top, from), () => top);
    expect(folder === join(top, from)).toBe(from === '.' || (from === 'infra' && !name.startsWith('infra/infra')));
    writeFileSync(join(top, 'edit.patch'), unifiedDiff(repository, new Map([[file, after]]), folder));
    git(folder, 'apply', join(top, 'edit.patch'));
    expect(existsSync(file) ? readFileSync(file, 'utf8') : undefined).toBe(after);
  }
});
