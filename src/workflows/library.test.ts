import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openEstate } from '../../test/support/estate.ts';
import { findOrphanedTopics, readView, UsageError } from './index.ts';

test('a library user reads what an audit stored', async () => {
  const { env, folder } = await openEstate();
  await findOrphanedTopics({ env: { ...env, OUTPUT_FILE: join(folder, 'topics.csv') } });
  const { rows } = await readView({ env }, 'findings', { list: 'topic', verdict: 'quiet' });
  expect(rows.map(({ name }) => name).sort()).toEqual(['legacy', 'orders-v1']);
  await expect(readView({ env }, 'findings')).rejects.toThrow(UsageError);
});
