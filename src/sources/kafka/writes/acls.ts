import {
  AclOperations,
  AclPermissionTypes,
  createAclsV1,
  deleteAclsV1,
  describeAclsV1,
  ResourcePatternTypes,
  ResourceTypes,
} from '@platformatic/kafka';
import { SourceError } from '../../../model/errors.ts';
import type { Acl } from '../../../model/inventory.ts';
import { ANY_BROKER, type KafkaConnection } from '../connection.ts';
import { type Asked, allOf, checked, mapAnswer, orThrow } from '../refusals.ts';
import { doneUnless, sendWrite, type Written, waitUntilVisible, writeToController } from './write.ts';

type WireAcl = Parameters<typeof createAclsV1.createRequest>[0][number];

/** In a filter these match many entries. */
const INEXACT_NAMES = new Set(['ANY', 'MATCH', 'UNKNOWN']);

/** Creating an ACL that exists changes nothing, and is `done`. */
export async function createAcls(kafka: KafkaConnection, acls: readonly Acl[]): Promise<Written[]> {
  const exact = acls.map(toExactWire);
  const answers = await writeToController(kafka, exact, async (controller, chunk) => {
    const { results } = await sendWrite(kafka, controller, [createAclsV1.api], chunk);
    return (acl, index) => doneUnless(checked(results[index], changing('create', acl)));
  });
  return waitUntilVisible(kafka, exact, answers, (created) => isLastListed(kafka, created));
}

/** Kafka deletes by filter, and each filter here can match only the ACL given. One that is absent already is `done`. */
export async function deleteAcls(kafka: KafkaConnection, acls: readonly Acl[]): Promise<Written[]> {
  const exact = acls.map(toExactWire);
  const answers = await writeToController(kafka, exact, async (controller, chunk) => {
    const { filterResults } = await sendWrite(kafka, controller, [deleteAclsV1.api], chunk);
    return (acl, index) => {
      const asked = changing('delete', acl);
      const filter = checked(filterResults[index], asked);
      return doneUnless(
        mapAnswer(filter, ({ matchingAcls }) => allOf(matchingAcls.map((match) => checked(match, asked)))),
      );
    };
  });
  return waitUntilVisible(kafka, exact, answers, async (deleted) => !(await isLastListed(kafka, deleted)));
}

/** Brokers apply changes in order, so the last one tells about all. */
async function isLastListed(kafka: KafkaConnection, acls: WireAcl[]): Promise<boolean> {
  const last = acls.at(-1) as WireAcl;
  const reply = await kafka.send(ANY_BROKER, [describeAclsV1.api], last);
  return orThrow(checked(reply, changing('find', last))).resources.length > 0;
}

/** Throws, before anything is sent, for an ACL with a blank or a wildcard where a filter would read it as "any". */
function toExactWire(acl: Acl): WireAcl {
  const { resourceName, principal, host } = acl;
  const codeIn = <Code extends number>(codes: Record<string, Code>, name: string): Code => {
    const code = Object.hasOwn(codes, name) && !INEXACT_NAMES.has(name) ? codes[name] : undefined;
    if (code !== undefined && resourceName && principal && host) return code;
    const message = `${JSON.stringify(acl)} does not name exactly one ACL.`;
    throw new SourceError('failed', message, 'Change that ACL with kafka-acls.sh.');
  };
  return {
    resourceType: codeIn(ResourceTypes, acl.resourceType),
    resourceName,
    resourcePatternType: codeIn(ResourcePatternTypes, acl.patternType),
    principal,
    host,
    operation: codeIn(AclOperations, acl.operation),
    permissionType: codeIn(AclPermissionTypes, acl.permission),
  };
}

function changing(verb: string, { principal, resourceName }: WireAcl): Asked {
  return { action: `${verb} the ACL of ${principal} on ${resourceName}`, needs: 'Alter on the cluster' };
}
