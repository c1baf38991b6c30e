import {
  AclOperations,
  AclPermissionTypes,
  describeAclsV1,
  ResourcePatternTypes,
  ResourceTypes,
} from '@platformatic/kafka';
import type { Acl } from '../../model/inventory.ts';
import { ANY_BROKER, type KafkaConnection } from './connection.ts';
import { checked } from './refusals.ts';
import { withRetries } from './routing.ts';

const EVERY_ACL = {
  resourceType: ResourceTypes.ANY,
  resourceName: null,
  resourcePatternType: ResourcePatternTypes.ANY,
  principal: null,
  host: null,
  operation: AclOperations.ANY,
  permissionType: AclPermissionTypes.ANY,
};

/**
 * Every ACL, in the words that Confluent's REST API uses too: `TOPIC`, `LITERAL`, `DESCRIBE_CONFIGS`, `ALLOW`.
 * A cluster with no authorizer throws a `not_configured` error, with the code `SECURITY_DISABLED`.
 */
export async function listAcls(kafka: KafkaConnection): Promise<Acl[]> {
  const asked = { action: 'list the ACLs', needs: 'Describe on the cluster' };
  const { resources } = await withRetries(kafka, async () =>
    checked(await kafka.send(ANY_BROKER, [describeAclsV1.api], EVERY_ACL), asked),
  );
  return resources.flatMap(({ resourceType, resourceName, resourcePatternType, acls }) =>
    acls.map(({ principal, host, operation, permissionType }) => ({
      resourceType: nameIn(ResourceTypes, resourceType),
      resourceName,
      patternType: nameIn(ResourcePatternTypes, resourcePatternType),
      principal,
      host,
      operation: nameIn(AclOperations, operation),
      permission: nameIn(AclPermissionTypes, permissionType),
    })),
  );
}

function nameIn(names: Record<string, number>, code: number): string {
  return Object.keys(names).find((name) => names[name] === code) ?? 'UNKNOWN';
}
