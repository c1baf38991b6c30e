import { mirrorEdges } from '../../audit/dependencies/other-edges.ts';
import { unique } from '../../model/collections.ts';
import { attempt, demand, type Evidence, gapsOf, notMeasured, valueIfMeasured } from '../../model/evidence.ts';
import { someOf } from '../../model/format.ts';
import type { Mirror } from '../../model/replication.ts';
import { findMirrorsInMetrics, listMirrors } from '../../sources/confluent/replication.ts';
import { collectCloudClusters, collectEnvironments, metricsApi } from '../cloud.ts';
import { type Cluster, kafkaRest } from '../cluster.ts';
import { collector, type Run } from '../run.ts';
import { attemptIfOffered, clustersIfAny, sourceGaps } from '../side-sources.ts';
import type { Ties } from './ties.ts';

interface MirrorSurvey {
  mirrors: Mirror[];
  /** By id, what each configured cluster answered. */
  listings: Map<string, Evidence<Mirror[]>>;
  /** The clusters, configured or only visible, whose links could not be listed. */
  unlistedIds: string[];
}

/** Only a destination knows its mirrors, so every Confluent cluster that we know of is asked. */
const surveyMirrors = collector(async (run): Promise<MirrorSurvey> => {
  const configured = (await clustersIfAny(run)).filter(({ platform }) => platform === 'confluent');
  const list = async (cluster: Cluster): Promise<[string, Evidence<Mirror[]>]> => [
    cluster.id,
    await attemptIfOffered(() => listMirrors(demand(kafkaRest(run, cluster)), cluster.id)),
  ];
  const [answers, visibleIds] = await Promise.all([Promise.all(configured.map(list)), visibleClusterIds(run)]);
  const listings = new Map(answers);
  const unlistedIds = unique([...listings.keys(), ...visibleIds]).filter((id) => !listings.get(id)?.measured);
  const inMetrics = await attempt(() => findMirrorsInMetrics(demand(metricsApi(run)), unlistedIds, run.now()));
  const mirrors = [...listings.values(), inMetrics].flatMap((found) => valueIfMeasured(found) ?? []);
  return { mirrors, listings, unlistedIds };
});

async function visibleClusterIds(run: Run): Promise<string[]> {
  const environments = valueIfMeasured(await collectEnvironments(run)) ?? [];
  const lists = await Promise.all(environments.map(({ id }) => collectCloudClusters(run, id)));
  return lists.flatMap((list) => valueIfMeasured(list) ?? []).map(({ id }) => id);
}

/** Another cluster that is down stops no audit of this one. */
export async function mirrorTies(run: Run, { id }: Cluster): Promise<Ties> {
  const { mirrors, listings, unlistedIds } = await surveyMirrors(run);
  const own = listings.get(id);
  const others = unlistedIds.filter((other) => other !== id);
  const elsewhere = notMeasured(
    'not_configured',
    `The links of ${someOf(others)} could not be listed, and could mirror this cluster's topics.`,
    'Add each cluster to topicwise.yaml, with a key that has Describe on the cluster.',
  );
  return {
    edges: mirrorEdges(id, mirrors),
    gaps: [
      ...(own ? sourceGaps(own, 'links', id) : []),
      ...(others.length > 0 ? gapsOf(elsewhere, { subject: 'links elsewhere', clusterId: id, required: false }) : []),
    ],
  };
}
