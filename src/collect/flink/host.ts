import {
  attempt,
  demand,
  type Evidence,
  isFailure,
  measured,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { cloudApi, collectCloudClusters } from '../../providers/confluent/cloud.ts';
import { connection, type Run } from '../../run/run.ts';
import { listPrivateFlinkHosts, type PrivateHost } from '../../sources/confluent/discovery.ts';

const collectPrivateHosts = connection(
  (run, environmentId: string): Promise<Evidence<PrivateHost[]>> =>
    attempt(() => listPrivateFlinkHosts(demand(cloudApi(run)), environmentId)),
);

/**
 * The address of Flink in one environment and region, as in `aws.us-east-1`. Statements on a private cluster need the
 * private host, so where that cannot be looked up, the public one is no substitute.
 */
export async function findFlinkUrl(run: Run, environmentId: string, region: string): Promise<Evidence<string>> {
  const [cloud, name] = region.split('.');
  const publicUrl = measured(`https://flink.${name}.${cloud}.confluent.cloud`);
  const clusters = await collectCloudClusters(run, environmentId);
  if (!clusters.measured && isFailure(clusters)) return clusters;
  const cluster = valueIfMeasured(clusters)?.find(
    (one) => one.isPrivate && `${one.cloud}.${one.region}`.toLowerCase() === region,
  );
  if (!cluster) return publicUrl;

  const hosts = await collectPrivateHosts(run, environmentId);
  if (!hosts.measured) {
    const detail = `Cluster ${cluster.name} is private, and Flink's private host could not be looked up. ${hosts.detail}`;
    return notMeasured(hosts.cause, detail, `${hosts.nextStep} Or name that host with CONFLUENT_FLINK_URL.`);
  }
  const inRegion = hosts.value.filter((host) => host.region === region);
  const host =
    inRegion.find(({ connectionType = '' }) => cluster.connectionTypes.includes(connectionType)) ?? inRegion[0];
  return host ? measured(host.url) : publicUrl;
}
