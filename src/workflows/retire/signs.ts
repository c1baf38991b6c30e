import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import {
  collectCatalogOffer,
  collectRegistryId,
  readCarried,
  topicEntity,
  undefinedIfNotOffered,
} from '../../collect/catalog.ts';
import { collectConnectors } from '../../collect/connectors/connectors.ts';
import { registryOf } from '../../collect/schemas/registries.ts';
import type { Carried, CatalogEntity } from '../../model/change.ts';
import { addTo } from '../../model/collections.ts';
import { connectorTopics } from '../../model/connector-topics.ts';
import { attempt, type Evidence, mapEvidence, measured, valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import { TopicIndex } from '../../model/topic-index.ts';

/** A topic in the catalog. */
export interface Posting {
  entity: CatalogEntity;
  carried: Carried;
  hasMetadata: boolean;
}

/** By topic. Measured as undefined where there is no catalog, or it does not know the topic. */
export async function readPostings(
  context: PlanContext,
  topics: string[],
): Promise<Map<string, Evidence<Posting | undefined>>> {
  const [run, cluster] = [context.run, clusterOf(context)];
  const registry =
    cluster.platform === 'confluent' && topics.length > 0 ? valueIfMeasured(await registryOf(run, cluster)) : undefined;
  const offer = await attempt(
    async () => registry && collectCatalogOffer(run, registry, 'kafka_topic').catch(undefinedIfNotOffered),
  );
  if (!registry || !offer.measured || !offer.value)
    return new Map(topics.map((topic) => [topic, offer.measured ? measured(undefined) : offer]));
  const { hasMetadata } = offer.value;
  const registryId = valueIfMeasured(await collectRegistryId(run, registry, 'kafka_topic'));
  const postings = topics.map(async (topic): Promise<[string, Evidence<Posting | undefined>]> => {
    const entity = topicEntity(registryId, cluster.id, topic);
    return [
      topic,
      mapEvidence(await readCarried(run, registry, entity), (carried) => carried && { entity, carried, hasMetadata }),
    ];
  });
  return new Map(await Promise.all(postings));
}

/** A connector that is locked out moves no bytes and has no lag. All that shows is its failed task. */
export async function failedConnectorsOn(context: PlanContext, topics: string[]): Promise<Map<string, Check[]>> {
  const { connectors } = await collectConnectors(context.run, clusterOf(context));
  const index = new TopicIndex(topics);
  const checks = new Map<string, Check[]>();
  for (const connector of connectors.filter(({ state, taskStates }) => [state, ...taskStates].includes('FAILED'))) {
    const check = checkOf(`connector ${connector.name}`)(
      'use',
      `Connector ${connector.name}, which names it, has a failed task.`,
    );
    for (const topic of connectorTopics(connector, index).keys()) addTo(checks, topic, check);
  }
  return checks;
}
