import type { ClusterBindings } from '../model/access.ts';
import { SourceError } from '../model/errors.ts';
import { attempt, demand, type Evidence } from '../model/evidence.ts';
import type { Acl } from '../model/inventory.ts';
import { listRestAcls } from '../sources/confluent/acls.ts';
import { listRoleBindings } from '../sources/confluent/role-bindings.ts';
import { cloudApi, collectOrganisationId } from './cloud.ts';
import { type Cluster, kafkaRest } from './cluster.ts';
import { kafkaConnection } from './kafka.ts';
import { collector, type Run } from './run.ts';

/** Every ACL. REST comes first here, because Confluent's brokers name service accounts by number. */
export const collectAcls = collector(
  (run, cluster: Cluster): Promise<Evidence<Acl[]>> =>
    attempt(async () => {
      const rest = kafkaRest(run, cluster);
      if (rest.measured || !cluster.kafka) return listRestAcls(demand(rest));
      const { listAcls } = await import('../sources/kafka/acls.ts');
      return listAcls(demand(await kafkaConnection(run, cluster)));
    }),
);

/** The bindings on a Confluent cluster and on everything in it, from one paged list. */
export const collectRoleBindings = collector(
  (run, cluster: Cluster): Promise<Evidence<ClusterBindings>> =>
    attempt(async () => {
      const clusterCrn = `${await environmentCrn(run, cluster)}/cloud-cluster=${cluster.id}`;
      const bindings = await listRoleBindings(demand(cloudApi(run)), `${clusterCrn}/*`);
      return { clusterCrn, topicCrnPrefix: `${clusterCrn}/kafka=${cluster.id}/topic=`, bindings };
    }),
);

export async function environmentCrn(run: Run, { platform, environmentId, cloud, name }: Cluster): Promise<string> {
  if (platform !== 'confluent') {
    const problem = `Cluster ${name} is not on Confluent Cloud, so it has no role bindings.`;
    throw new SourceError('not_configured', problem, 'Use its ACLs.');
  }
  demand(cloudApi(run));
  if (environmentId === undefined) {
    const problem = `The environment of cluster ${name} is not known.`;
    throw new SourceError('not_configured', problem, 'Set CONFLUENT_ENVIRONMENT_ID.');
  }
  const organisationId = cloud?.organisationId ?? demand(await collectOrganisationId(run));
  return `crn://confluent.cloud/organization=${organisationId}/environment=${environmentId}`;
}
