import { EVERYONE } from '../model/access.ts';
import { groupBy, unique } from '../model/collections.ts';
import type { Acl } from '../model/inventory.ts';
import { effectiveSteps, type JournalRun } from '../model/journal.ts';

/** A topic's name has no colon, and comes last in its name in the catalog. */
function topicOfEntity(qualifiedName: string): string {
  return qualifiedName.slice(qualifiedName.lastIndexOf(':') + 1);
}

/** The topics that carry a retirement's tag or lock, which this journal did not put there. */
export function strayTopics(
  clusterId: string,
  marks: { taggedEntities: string[]; acls: Acl[] },
  journal: JournalRun[],
): string[] {
  const tagged = marks.taggedEntities.filter((name) => name.split(':').at(-2) === clusterId).map(topicOfEntity);
  const denials = groupBy(marks.acls.filter(deniesEveryone), ({ resourceName }) => resourceName);
  const locked = [...denials].flatMap(([topic, acls]) =>
    ['READ', 'WRITE'].every((wanted) => acls.some(({ operation }) => operation === wanted)) ? topic : [],
  );
  const ours = new Set(
    effectiveSteps(journal).flatMap(({ item, step }) =>
      step.action === 'add-tag' || step.action === 'create-acl' || step.action === 'record-stage' ? item : [],
    ),
  );
  return unique([...tagged, ...locked])
    .filter((topic) => !ours.has(topic))
    .sort();
}

function deniesEveryone({ resourceType, resourceName, patternType, permission, principal }: Acl): boolean {
  const isOneTopic = resourceType === 'TOPIC' && patternType === 'LITERAL' && resourceName !== '*';
  return isOneTopic && permission === 'DENY' && principal === EVERYONE;
}
