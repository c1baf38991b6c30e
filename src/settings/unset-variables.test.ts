import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { loadConfigFile } from './config-file.ts';

function find(key: string, env = {}) {
  const path = join(scratchFolder(), 'topicwise.yaml');
  writeFileSync(path, `${key}: \${WANTED}\n`);
  return loadConfigFile(path, env, new Set([key])).top.find(key);
}

test.each([
  'serve.token',
  'keep',
  'retire.webhook_url',
  'retire.notice_period',
  'changes.backup_dir',
  'kafka.sasl',
  'kafka.ca_cert',
  'connect.url',
  'id',
])('%s does not fall back to its default when its variable is unset or empty', (key) => {
  for (const env of [{}, { WANTED: '' }]) expect(() => find(key, env)).toThrow(/uses WANTED, which is not set/);
  expect(find(key, { WANTED: 'given' })?.raw).toBe('given');
});

test.each(['api_key', 'registry.api_secret', 'kafka.password'])('the login %s counts as not given', (key) => {
  expect(find(key)).toBeUndefined();
});
