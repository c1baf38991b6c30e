import { z } from 'zod';
import { json, noContent, type Reply } from '../../http/reply.ts';
import { parseBody, requiredQuery } from '../../http/service.ts';
import type { Acl } from '../../state/acls.ts';
import { authorise, CLUSTER_NAME, type ClusterCall, type ClusterRoutes, list, resource } from './cluster-call.ts';

const CHOICES = {
  resource_type: ['TOPIC', 'GROUP', 'CLUSTER', 'TRANSACTIONAL_ID', 'DELEGATION_TOKEN'],
  pattern_type: ['LITERAL', 'PREFIXED'],
  operation: [
    ...['ALL', 'READ', 'WRITE', 'CREATE', 'DELETE', 'ALTER', 'DESCRIBE', 'CLUSTER_ACTION'],
    ...['DESCRIBE_CONFIGS', 'ALTER_CONFIGS', 'IDEMPOTENT_WRITE'],
  ],
  permission: ['ALLOW', 'DENY'],
};

const NewAcl = z.object({
  resource_type: z.enum(CHOICES.resource_type),
  resource_name: z.string().min(1),
  pattern_type: z.enum(CHOICES.pattern_type),
  principal: z.string().regex(/^User(V2)?:./),
  host: z.string().min(1),
  operation: z.enum(CHOICES.operation),
  permission: z.enum(CHOICES.permission),
});

/** `User:410001` and `UserV2:sa-1` are both stored as `User:sa-1`. */
function storedPrincipal(call: ClusterCall, principal: string): string {
  const id = principal.replace(/^User(V2)?:/, '');
  if (!/^\d+$/.test(id)) return `User:${id}`;
  const account = [...call.org.serviceAccounts.values()].find(({ numericId }) => numericId === Number(id));
  return `User:${account?.id ?? id}`;
}

/** Service accounts are shown by number, unless the filter itself uses resource ids. */
function shownPrincipal(call: ClusterCall, principal: string): string {
  const filter = call.query.get('principal') ?? '';
  const id = principal.replace('User:', '');
  if (filter.startsWith('UserV2:')) return id === '*' ? principal : `${call.quirks.aclPrincipalPrefix}:${id}`;
  if (filter === principal) return principal;
  return `User:${call.org.serviceAccounts.get(id)?.numericId ?? id}`;
}

function render(call: ClusterCall, acl: Acl): object {
  const fields = {
    resource_type: acl.resourceType,
    resource_name: acl.resourceName,
    pattern_type: acl.patternType,
    principal: shownPrincipal(call, acl.principal),
    host: acl.host,
    operation: acl.operation,
    permission: acl.permission,
  };
  return { ...resource(call, 'KafkaAcl', `/acls?${new URLSearchParams(fields)}`), ...fields };
}

/** Undefined stands for `ANY`. */
function choice(call: ClusterCall, name: keyof typeof CHOICES): string | undefined {
  const value = call.query.get(name)?.toUpperCase() || 'ANY';
  if (value === 'ANY') return undefined;
  if (CHOICES[name].includes(value) || (name === 'pattern_type' && value === 'MATCH')) return value;
  throw call.refuse(400, `Invalid ${name} '${value}'`);
}

function onResource(call: ClusterCall): Acl[] {
  const { acls } = call.cluster;
  const type = choice(call, 'resource_type');
  const pattern = choice(call, 'pattern_type');
  const name = call.query.get('resource_name');
  const types = type ? [type] : CHOICES.resource_type;
  const patterns = pattern && pattern !== 'MATCH' ? [pattern] : CHOICES.pattern_type;
  // An omitted or empty name matches every resource.
  if (!name) return acls.list().filter((acl) => types.includes(acl.resourceType) && patterns.includes(acl.patternType));
  if (pattern === 'MATCH') return types.flatMap((each) => acls.covering(each, name));
  return types.flatMap((eachType) => patterns.flatMap((eachPattern) => acls.on(eachType, eachPattern, name)));
}

function matching(call: ClusterCall): Acl[] {
  const named = call.query.get('principal');
  const principal = named && named !== 'UserV2:*' ? storedPrincipal(call, named) : undefined;
  const host = call.query.get('host');
  const operation = choice(call, 'operation');
  const permission = choice(call, 'permission');
  return onResource(call).filter(
    (acl) =>
      (!principal || acl.principal === principal) &&
      (!host || acl.host === host) &&
      (!operation || acl.operation === operation) &&
      (!permission || acl.permission === permission),
  );
}

function create(call: ClusterCall, rows: z.infer<typeof NewAcl>[]): Reply {
  const { largestAclBatch, aclPropagationMs } = call.quirks;
  authorise(call, 'ALTER', 'CLUSTER', CLUSTER_NAME);
  for (const { resource_type, resource_name, pattern_type, principal, ...rest } of rows.slice(0, largestAclBatch)) {
    const target = { resourceType: resource_type, resourceName: resource_name, patternType: pattern_type };
    const inForceFrom = aclPropagationMs > 0 ? call.now + aclPropagationMs : undefined;
    call.cluster.acls.add({ ...target, principal: storedPrincipal(call, principal), ...rest }, inForceFrom);
  }
  if (rows.length > largestAclBatch) throw call.refuse(40002, 'The batch holds too many ACLs.');
  return noContent(201);
}

function deleteByFilter(call: ClusterCall): Reply {
  for (const name of Object.keys(CHOICES)) requiredQuery(call, name);
  authorise(call, 'ALTER', 'CLUSTER', CLUSTER_NAME);
  const removed = matching(call);
  for (const acl of removed) call.cluster.acls.remove(acl);
  return json({ data: removed.map((acl) => render(call, acl)) });
}

export const aclRoutes: ClusterRoutes = {
  'GET /acls': (call) => {
    authorise(call, 'DESCRIBE', 'CLUSTER', CLUSTER_NAME);
    const inForce = matching(call).filter((acl) => call.cluster.acls.inForce(acl, call.now));
    return list(call, 'KafkaAcl', inForce, (acl) => render(call, acl));
  },
  'POST /acls': (call) => create(call, [parseBody(call, NewAcl)]),
  'POST /acls:batch': (call) => create(call, parseBody(call, z.object({ data: z.array(NewAcl).min(1) })).data),
  'DELETE /acls': deleteByFilter,
};
