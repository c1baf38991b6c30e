import { z } from 'zod';
import type { CatalogEntity, TagAttributes } from '../../model/change.ts';
import { unlessNotFound } from '../http/absence.ts';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';

/** The two things that can be put on an entity, as the API spells them. */
export type CatalogFeature = 'tags' | 'businessmetadata';

export const DEFINITION_PATHS: Record<CatalogFeature, string> = {
  tags: '/catalog/v1/types/tagdefs',
  businessmetadata: '/catalog/v1/types/businessmetadatadefs',
};

const SEARCH_PAGE = 500;

const boundRow = z.object({ typeName: z.string(), attributes: z.record(z.string(), z.unknown()).nullish() });
const searchReply = z.object({
  entities: z.array(z.object({ attributes: z.object({ qualifiedName: z.string() }) })).nullish(),
});

export function entityPath({ type, qualifiedName }: CatalogEntity, feature: CatalogFeature): string {
  return route`/catalog/v1/entity/type/${type}/name/${qualifiedName}/${feature}`;
}

export async function listDefinitions(catalog: HttpReader, feature: CatalogFeature): Promise<string[]> {
  const rows = await catalog.get(DEFINITION_PATHS[feature], { schema: z.array(z.object({ name: z.string() })) });
  return rows.map(({ name }) => name);
}

/** An entity's tags or business metadata by name, without blank attributes. Undefined for an unknown entity. */
export async function readBound(
  catalog: HttpReader,
  entity: CatalogEntity,
  feature: CatalogFeature,
): Promise<Map<string, TagAttributes> | undefined> {
  const rows = await unlessNotFound(catalog.get(entityPath(entity, feature), { schema: z.array(boundRow) }));
  return rows && new Map(rows.map(({ typeName, attributes }) => [typeName, filledIn(attributes ?? {})]));
}

function filledIn(attributes: Record<string, unknown>): TagAttributes {
  const entries = Object.entries(attributes).map(([name, value]) => [name, String(value ?? '')]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

async function search(catalog: HttpReader, type: string, query: Record<string, string | number>): Promise<string[]> {
  // The spec calls the parameter `type`, and Confluent's own clients send `types`.
  const reply = await catalog.get('/catalog/v1/search/basic', {
    query: { type, types: type, ...query },
    schema: searchReply,
  });
  return (reply.entities ?? []).map(({ attributes }) => attributes.qualifiedName);
}

/** The qualified names that carry a tag, from an index that can be stale. */
export async function searchTagged(
  catalog: HttpReader,
  type: CatalogEntity['type'],
  tag: string,
): Promise<Set<string>> {
  const names = new Set<string>();
  for (let offset = 0; ; offset += SEARCH_PAGE) {
    for (const name of await search(catalog, type, { tag, limit: SEARCH_PAGE, offset })) names.add(name);
    if (names.size < offset + SEARCH_PAGE) return names;
  }
}

/** Every qualified name starts with the registry's id, which a registry key has no other way to learn. */
export async function readRegistryId(catalog: HttpReader, type: CatalogEntity['type']): Promise<string | undefined> {
  const [name = ''] = await search(catalog, type, { limit: 1 });
  return /^lsrc-[^:]+/.exec(name)?.[0];
}
