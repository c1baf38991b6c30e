import type { ClusterBindings } from './access.ts';
import type { Acl } from './inventory.ts';
import type { TopicIndex } from './topic-index.ts';

const WRITING = ['WRITE', 'IDEMPOTENT_WRITE', 'ALL'];
const OWNING_ROLES = ['ResourceOwner', 'DeveloperWrite', 'DeveloperManage'];
/** Who an ACL on `User:*` names. */
export const ANYONE = '*';

/** A right to write some topics. */
interface Grant {
  principal: string;
  name: string;
  isPrefix: boolean;
}

export interface Writers {
  /** By principal. Several may write one topic. */
  topicsOf: Map<string, Set<string>>;
  /** Those that may write every topic, which says nothing about whose a topic is. */
  writingEverything: Set<string>;
}

/** `User:sa-1` as the metrics name it. */
export function bareId(principal: string): string {
  return principal.replace(/^User(V2)?:/, '');
}

/** Who may write which topics, by a cluster's ACLs and role bindings. */
export function findWriters(index: TopicIndex, acls: Acl[] = [], bindings?: ClusterBindings): Writers {
  const topicsOf = new Map<string, Set<string>>();
  const expand = ({ name, isPrefix }: Grant): string[] =>
    isPrefix ? index.startingWith(name) : [name].filter((topic) => index.has(topic));

  const grants = [...aclGrants(acls, 'ALLOW'), ...(bindings ? roleGrants(bindings) : [])];
  for (const grant of grants) {
    if (!isOnEverything(grant) && grant.principal !== ANYONE) addTopics(topicsOf, grant.principal, expand(grant));
  }
  // A lock-out denies everyone. That leaves the topic its owner, so only a principal's own denial counts.
  for (const denial of aclGrants(acls, 'DENY')) {
    const owned = topicsOf.get(denial.principal);
    for (const topic of owned ? expand(denial) : []) owned?.delete(topic);
  }
  return { topicsOf, writingEverything: new Set(grants.filter(isOnEverything).map(({ principal }) => principal)) };
}

export function addTopics(topicsOf: Writers['topicsOf'], principal: string, topics: Iterable<string>): void {
  const owned = topicsOf.get(principal) ?? new Set();
  for (const topic of topics) owned.add(topic);
  topicsOf.set(principal, owned);
}

function isOnEverything({ name, isPrefix }: Grant): boolean {
  return isPrefix && name === '';
}

function aclGrants(acls: Acl[], permission: 'ALLOW' | 'DENY'): Grant[] {
  return acls
    .filter((acl) => acl.resourceType === 'TOPIC' && acl.permission === permission && WRITING.includes(acl.operation))
    .filter((acl) => permission === 'ALLOW' || acl.host === '*')
    .map(({ principal, resourceName, patternType }) => {
      const everything = patternType === 'LITERAL' && resourceName === '*';
      const isPrefix = everything || patternType === 'PREFIXED';
      return { principal: bareId(principal), name: everything ? '' : resourceName, isPrefix };
    });
}

function roleGrants({ bindings, clusterCrn, topicCrnPrefix }: ClusterBindings): Grant[] {
  return bindings.flatMap(({ role, crn, ...binding }): Grant[] => {
    const principal = bareId(binding.principal);
    if (role === 'CloudClusterAdmin' && crn === clusterCrn) return [{ principal, name: '', isPrefix: true }];
    if (!OWNING_ROLES.includes(role) || !crn.startsWith(topicCrnPrefix)) return [];
    const pattern = crn.slice(topicCrnPrefix.length);
    return [{ principal, name: pattern.replace(/\*$/, ''), isPrefix: pattern.endsWith('*') }];
  });
}
