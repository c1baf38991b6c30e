import { expect, it } from 'vitest';
import { showsAllGroups } from './group-visibility.ts';

function acl(text) {
  const [permission, principal, operation, resourceType, resourceName] = text.split(' ');
  return { permission, principal, operation, resourceType, resourceName, patternType: 'LITERAL', host: '*' };
}

it.each([
  [['ALLOW User:a READ GROUP own'], true],
  [['ALLOW User:a DESCRIBE CLUSTER kafka-cluster'], false],
  [['ALLOW User:a ALTER CLUSTER kafka-cluster', 'ALLOW User:b READ GROUP *'], false],
  [['ALLOW User:a DESCRIBE CLUSTER kafka-cluster', 'ALLOW User:a READ GROUP *'], true],
  [['DENY User:a DESCRIBE GROUP secret'], false],
])('whoever listed %j sees all groups: %s', (acls, expected) => {
  expect(showsAllGroups(acls.map(acl))).toBe(expected);
});
