import type { Carried, CatalogEntity } from '../model/change.ts';
import { CATALOG_NAMES } from '../model/change.ts';
import { SourceError } from '../model/errors.ts';
import { attempt, type Evidence, valueIfMeasured } from '../model/evidence.ts';
import { splitSubject } from '../model/schema.ts';
import { collector, connection, type Run } from '../run/run.ts';
import { listDefinitions, readBound, readRegistryId, searchTagged } from '../sources/confluent/catalog.ts';
import { catalogUrlFor } from '../sources/confluent/registry-hosts.ts';
import type { HttpReader } from '../sources/http/reader.ts';
import type { Registry } from './schemas/registries.ts';

/** Up to here, each entity is asked for its tags. Beyond it, one search tells which ones need asking. */
const MOST_SINGLE_READS = 50;

/** What the catalog offers for one type of entity. */
export interface CatalogOffer {
  /** False on the Essentials package, which has tags and no business metadata. */
  hasMetadata: boolean;
  /** Our tag and metadata type, as far as they have yet to be defined. */
  undefinedNames: string[];
}

export const catalogApi = connection(
  (run, { api, cloud }: Registry): HttpReader =>
    run.http.reader({
      ...api.service,
      name: 'The Stream Catalog',
      url: catalogUrlFor(cloud, api.service.url),
      whenDenied: "Give the registry key's account the DataSteward role on the environment.",
    }),
);

/** `lsrc-...`, from the Cloud API or else from the catalog itself. */
export const collectRegistryId = connection(
  (run, registry: Registry, type: CatalogEntity['type']): Promise<Evidence<string | undefined>> =>
    attempt(async () => registry.cloud?.id ?? readRegistryId(catalogApi(run, registry), type)),
);

export const collectCatalogOffer = collector(
  async (run, registry: Registry, type: CatalogEntity['type']): Promise<CatalogOffer> => {
    const catalog = catalogApi(run, registry);
    const { tag, metadata } = CATALOG_NAMES[type];
    const [tags, types] = await Promise.all([
      listDefinitions(catalog, 'tags'),
      listDefinitions(catalog, 'businessmetadata').catch(undefinedIfNotOffered),
    ]);
    const lacking = [tags.includes(tag) ? [] : tag, !types || types.includes(metadata) ? [] : metadata];
    return { hasMetadata: types !== undefined, undefinedNames: lacking.flat() };
  },
);

export function undefinedIfNotOffered(error: unknown): undefined {
  if (error instanceof SourceError && [402, 403, 404].includes(error.status ?? 0)) return undefined;
  throw error;
}

export function topicEntity(registryId: string | undefined, clusterId: string, topic: string): CatalogEntity {
  return { type: 'kafka_topic', qualifiedName: [registryId ?? [], clusterId, topic].flat().join(':') };
}

export function versionEntity(registryId: string, subject: string, version: number): CatalogEntity {
  const { context, name } = splitSubject(subject);
  return { type: 'sr_subject_version', qualifiedName: `${registryId}:${context}:${name}:${version}` };
}

/** Measured as undefined for an entity that the catalog does not know. */
export async function readCarried(
  run: Run,
  registry: Registry,
  entity: CatalogEntity,
): Promise<Evidence<Carried | undefined>> {
  const catalog = catalogApi(run, registry);
  const { hasMetadata } = await collectCatalogOffer(run, registry, entity.type);
  return attempt(async () => {
    const [tags, metadata] = await Promise.all([
      readBound(catalog, entity, 'tags'),
      hasMetadata ? readBound(catalog, entity, 'businessmetadata') : undefined,
    ]);
    return tags && { tags: [...tags.keys()], metadata: metadata ?? new Map() };
  });
}

/**
 * Tells which entities may carry our tag already. Where the search is stale, a write that finds the tag there
 * changes nothing, so the shortcut can cost a second run but no data.
 */
export async function mayBeTagged(
  run: Run,
  registry: Registry,
  entities: CatalogEntity[],
): Promise<(entity: CatalogEntity) => boolean> {
  const type = entities[0]?.type;
  if (type === undefined || entities.length <= MOST_SINGLE_READS) return () => true;
  const { tag } = CATALOG_NAMES[type];
  if ((await collectCatalogOffer(run, registry, type)).undefinedNames.includes(tag)) return () => false;
  const tagged = valueIfMeasured(await attempt(() => searchTagged(catalogApi(run, registry), type, tag)));
  const local = (name: string): string => name.replace(/^lsrc-[^:]+:/, '');
  const names = tagged && new Set([...tagged].map(local));
  return ({ qualifiedName }) => names?.has(local(qualifiedName)) ?? true;
}
