import { expect, test } from 'vitest';
import { refuseOpenAccess } from './access.ts';

const ON_LOOPBACK = { host: '127.0.0.1', token: undefined, allowedHosts: undefined };

test('a token variable that is empty does not mean that no token is wanted', () => {
  expect(() => refuseOpenAccess(ON_LOOPBACK, { TOPICWISE_SERVE_TOKEN: '' })).toThrow('is set, but empty');
  expect(() => refuseOpenAccess(ON_LOOPBACK, {})).not.toThrow();
});
