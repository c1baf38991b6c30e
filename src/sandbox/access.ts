import type { Quirks } from './quirks.ts';
import type { Acl } from './state/acls.ts';
import type { Cluster } from './state/cluster.ts';
import type { ApiKey, Organisation } from './state/organisation.ts';
import type { Grant } from './state/role-bindings.ts';

export const ENVIRONMENT_ADMINS = ['OrganizationAdmin', 'EnvironmentAdmin'];
export const CLUSTER_ADMINS = [...ENVIRONMENT_ADMINS, 'CloudClusterAdmin'];

const OWNERS = [...CLUSTER_ADMINS, 'ResourceOwner'];
const MANAGERS = [...OWNERS, 'DeveloperManage'];
const DESCRIBERS = [...MANAGERS, 'DeveloperRead', 'DeveloperWrite', 'Operator'];
/** A Basic cluster has no roles on topics or groups. */
const BASIC_ROLES = [...CLUSTER_ADMINS, 'Operator'];

export type KafkaOperation = 'DESCRIBE' | 'DESCRIBE_CONFIGS' | 'CREATE' | 'DELETE' | 'ALTER' | 'ALTER_CONFIGS';

/** Whether a role bound to `scope` reaches the resource named `crn`. */
export function covers(scope: string, crn: string): boolean {
  return scope.endsWith('*') ? crn.startsWith(scope.slice(0, -1)) : crn === scope || crn.startsWith(`${scope}/`);
}

/** Being allowed to use a resource implies being allowed to describe it. A DENY implies nothing. */
function aclApplies(acl: Acl, operation: KafkaOperation): boolean {
  if (acl.operation === operation || acl.operation === 'ALL') return true;
  if (acl.permission === 'DENY') return false;
  if (operation === 'DESCRIBE') return ['READ', 'WRITE', 'DELETE', 'ALTER'].includes(acl.operation);
  return operation === 'DESCRIBE_CONFIGS' && acl.operation === 'ALTER_CONFIGS';
}

function rolesFor(resourceType: string, operation: KafkaOperation, quirks: Quirks): string[] {
  if (resourceType === 'CLUSTER') {
    return operation === 'DESCRIBE' && quirks.developerReadDescribesCluster ? DESCRIBERS : CLUSTER_ADMINS;
  }
  if (operation === 'DESCRIBE') return DESCRIBERS;
  if (operation === 'DESCRIBE_CONFIGS') return quirks.developerReadSeesConfigs ? DESCRIBERS : MANAGERS;
  return operation === 'CREATE' || operation === 'DELETE' ? MANAGERS : OWNERS;
}

export interface KafkaResource {
  cluster: Cluster;
  type: 'TOPIC' | 'GROUP' | 'CLUSTER';
  name: string;
}

/** The owner of the key on a request, and what it may do. */
export class Caller {
  readonly #principal: string;
  readonly #grants: Grant[];
  readonly #now: number;

  constructor(
    org: Organisation,
    readonly key: ApiKey,
  ) {
    this.#principal = `User:${key.owner}`;
    this.#grants = [...key.grants, ...org.roleBindings.of(this.#principal)];
    this.#now = org.clock.now();
  }

  has(roles: string[], crn: string): boolean {
    return this.#grants.some((grant) => roles.includes(grant.role) && covers(grant.crn, crn));
  }

  /** A resource shows in lists to anyone who has a role on it, around it or inside it. */
  sees(crn: string): boolean {
    return this.#grants.some(
      (grant) => grant.role !== 'BillingAdmin' && (covers(grant.crn, crn) || covers(crn, grant.crn)),
    );
  }

  may(operation: KafkaOperation, { cluster, type, name }: KafkaResource, quirks: Quirks): boolean {
    const crn = type === 'CLUSTER' ? cluster.crn : cluster.crnOf(type === 'TOPIC' ? 'topic' : 'group', name);
    const roles = rolesFor(type, operation, quirks);
    const hasRole = this.has(
      cluster.kind === 'Basic' ? roles.filter((role) => BASIC_ROLES.includes(role)) : roles,
      crn,
    );
    const acls = cluster.acls
      .covering(type, name)
      .filter((acl) => [this.#principal, 'User:*'].includes(acl.principal) && aclApplies(acl, operation))
      .filter((acl) => cluster.acls.inForce(acl, this.#now));
    if (acls.some((acl) => acl.permission === 'DENY')) return false;
    return hasRole || acls.length > 0;
  }
}
