import { type AnyFinding, forKind, type PerKind } from '../model/kinds.ts';
import type { Day } from '../model/time.ts';
import type { Owners } from './owners/owners.ts';

/** Gives the way to each finding's team on that day. */
export function findingOwners(owners: Owners, day: Day): (finding: AnyFinding) => string | undefined {
  const present = (...values: (string | undefined)[]): string[] => values.filter((value) => value !== undefined);
  const table: PerKind<string | undefined> = {
    topic: ({ clusterId, name }) => owners.ofTopic(clusterId, name, day),
    // A group belongs to whoever reads, which its topics do not tell. Only a rule can give it an owner.
    group: ({ clusterId, name }) => owners.of(clusterId, { groups: [name] }, day),
    schema: ({ topicClusterIds, unlistedOnClusterIds, topic }) =>
      owners.ofTopic(topicClusterIds[0] ?? unlistedOnClusterIds[0] ?? '', topic, day),
    connector: ({ clusterId, connectorId, name, principal }) =>
      owners.of(clusterId, { resources: present(connectorId, name), principals: present(principal) }, day),
    statement: ({ clusterId: environmentId, poolId, principal }) =>
      owners.of('', { environments: [environmentId], resources: present(poolId), principals: present(principal) }, day),
  };
  return (finding) => forKind(table, finding);
}
