import { z } from 'zod';
import type { HttpReader } from '../http/reader.ts';

/** The most that one search gives. */
const PAGE = 500;

export interface CatalogTopic {
  clusterId: string;
  name: string;
  owner: string | undefined;
  tags: string[];
}

const reply = z.object({
  entities: z
    .array(
      z.object({
        status: z.string().nullish(),
        attributes: z.object({ qualifiedName: z.string(), owner: z.string().nullish() }),
        classificationNames: z.array(z.string()).nullish(),
      }),
    )
    .nullish(),
});

/** The topics of every cluster in the registry's environment, from an index that can lag behind them. */
export async function listCatalogTopics(catalog: HttpReader): Promise<CatalogTopic[]> {
  const [seen, topics] = [new Set<string>(), new Map<string, CatalogTopic>()];
  for (let offset = 0; ; offset += PAGE) {
    // The spec has `type` and `attr`, and Confluent's own clients have `types` and `attrs`.
    const query = { type: 'kafka_topic', types: 'kafka_topic', attr: 'owner', attrs: 'owner', limit: PAGE, offset };
    const entities = (await catalog.get('/catalog/v1/search/basic', { query, schema: reply })).entities ?? [];
    const seenBefore = seen.size;
    for (const { status, attributes, classificationNames } of entities) {
      seen.add(attributes.qualifiedName);
      if (status === 'DELETED') continue;
      const [clusterId = '', name = ''] = attributes.qualifiedName.split(':').slice(-2);
      const owner = attributes.owner?.trim() || undefined;
      topics.set(attributes.qualifiedName, { clusterId, name, owner, tags: classificationNames ?? [] });
    }
    if (entities.length < PAGE || seen.size === seenBefore) return [...topics.values()];
  }
}
