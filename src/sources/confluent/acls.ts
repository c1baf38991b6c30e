import { z } from 'zod';
import type { Acl } from '../../model/inventory.ts';
import type { HttpReader } from '../http/reader.ts';

export const aclRow = z
  .object({
    resource_type: z.string(),
    resource_name: z.string(),
    pattern_type: z.string(),
    principal: z.string(),
    host: z.string(),
    operation: z.string(),
    permission: z.string(),
  })
  .transform(
    (row): Acl => ({
      resourceType: row.resource_type,
      resourceName: row.resource_name,
      patternType: row.pattern_type,
      principal: row.principal.replace(/^UserV2:/, 'User:'),
      host: row.host,
      operation: row.operation,
      permission: row.permission,
    }),
  );

export const NEEDS_CLUSTER_ADMIN = "Give the cluster key's account the CloudClusterAdmin role on the cluster.";

/** Every ACL of the cluster, in one call. */
export function listRestAcls(rest: HttpReader): Promise<Acl[]> {
  // Without this filter, service accounts come back as numbers that join to nothing else.
  const query = { principal: 'UserV2:*' };
  return rest.getRows('/acls', { query, row: aclRow, keep: () => true, whenDenied: NEEDS_CLUSTER_ADMIN });
}
