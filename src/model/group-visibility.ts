import type { Acl } from './inventory.ts';

const GRANT_CLUSTER_DESCRIBE = ['ALL', 'DESCRIBE', 'ALTER'];
const GRANT_GROUP_DESCRIBE = ['ALL', 'DESCRIBE', 'READ', 'DELETE'];

/**
 * Whether a key that could list these ACLs may describe every group, without knowing whose key it is. To list them it
 * needs Describe on the cluster. A role that gives that covers all groups too, and an ACL that gives it is in the list.
 */
export function showsAllGroups(acls: Acl[]): boolean {
  const find = (permission: string, resourceType: string, operations: string[]): Acl[] =>
    acls.filter(
      (acl) => acl.permission === permission && acl.resourceType === resourceType && operations.includes(acl.operation),
    );
  if (find('DENY', 'GROUP', ['ALL', 'DESCRIBE']).length > 0) return false;
  const seeAll = new Set(
    find('ALLOW', 'GROUP', GRANT_GROUP_DESCRIBE)
      .filter(({ resourceName, patternType }) => resourceName === '*' && patternType === 'LITERAL')
      .map(({ principal }) => principal),
  );
  return (
    seeAll.has('User:*') ||
    find('ALLOW', 'CLUSTER', GRANT_CLUSTER_DESCRIBE).every(({ principal }) => seeAll.has(principal))
  );
}
