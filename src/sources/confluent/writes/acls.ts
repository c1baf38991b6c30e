import { z } from 'zod';
import { aclKey } from '../../../model/access.ts';
import { SourceError, TopicwiseError } from '../../../model/errors.ts';
import type { Acl } from '../../../model/inventory.ts';
import type { HttpReader } from '../../http/reader.ts';
import { writerFor } from '../../http/writer.ts';
import { aclRow, NEEDS_CLUSTER_ADMIN as whenDenied } from '../acls.ts';

const FILTER_WORDS = ['', 'ANY', 'MATCH'];

function wireOf(acl: Acl): Record<string, string> {
  return {
    resource_type: acl.resourceType,
    resource_name: acl.resourceName,
    pattern_type: acl.patternType,
    principal: acl.principal,
    host: acl.host,
    operation: acl.operation,
    permission: acl.permission,
  };
}

/** Creating an ACL that exists changes nothing. A batch that fails may have been applied in part. */
export function createRestAcls(rest: HttpReader, acls: Acl[]): Promise<void> {
  const data = acls.map(wireOf);
  return data.length === 1
    ? writerFor(rest).send('POST', '/acls', { json: data[0], whenDenied })
    : writerFor(rest).send('POST', '/acls:batch', { json: { data }, whenDenied, patience: 2 });
}

/** The service deletes by filter, where a blank matches everything. So all seven fields go, and the reply is compared. */
export async function deleteRestAcl(rest: HttpReader, acl: Acl): Promise<void> {
  const { resourceName, principal, host, resourceType, patternType, operation, permission } = acl;
  const isExact = ![resourceType, patternType, operation, permission].some((word) => FILTER_WORDS.includes(word));
  if (!isExact || !resourceName || !host || !/^User:./.test(principal)) {
    throw new SourceError(
      'failed',
      `${aclKey(acl)} does not name exactly one ACL.`,
      'Remove it with the Confluent CLI.',
    );
  }
  // Resource ids are filtered as UserV2. `UserV2:*` would match every principal, so the wildcard stays as it is.
  const query = { ...wireOf(acl), principal: principal.replace(/^User:(?=(sa|u|pool|group)-)/, 'UserV2:') };
  const schema = z.object({ data: z.array(aclRow).nullish() });
  const removed = (await writerFor(rest).sendAndRead('DELETE', '/acls', { query, schema, whenDenied })).data ?? [];
  if (removed.length === 0) {
    throw new SourceError(
      'failed',
      'Kafka REST found no such ACL to remove.',
      'Check it with `confluent kafka acl list`.',
    );
  }
  // A reply can name a service account by its number, so a lone row is ours even if its principal reads otherwise.
  const isMeant = (row: Acl): boolean =>
    aclKey(removed.length === 1 && /^User:\d+$/.test(row.principal) ? { ...row, principal } : row) === aclKey(acl);
  const unmeant = removed.filter((row) => !isMeant(row));
  if (unmeant.length === 0) return;
  await createRestAcls(rest, unmeant).catch((cause: unknown) => {
    throw new TopicwiseError(
      `Kafka REST removed more ACLs than the one that was named, and they could not be put back: ${removed.map(aclKey).join(' ')}.`,
      'Create them again by hand.',
      { cause },
    );
  });
}
