import type { CloudCluster } from './discovery.ts';

/** The next step for a key that may not describe all of something. A Basic cluster has no roles on topics or groups. */
export function howToAllowDescribe(cluster: Pick<CloudCluster, 'kind'> | undefined, what: string): string {
  const acl = `an ACL that allows Describe on all ${what} (*)`;
  if (cluster?.kind === 'Basic') return `Give the cluster key's account ${acl}. A Basic cluster has no roles on them.`;
  const role = `the DeveloperRead role on them${cluster ? '' : ' (Confluent Cloud, but not Basic clusters)'}`;
  return `Give ${cluster ? "the cluster key's account" : 'this user'} ${acl}, or ${role}.`;
}
