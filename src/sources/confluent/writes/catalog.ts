import { z } from 'zod';
import type { CatalogEntity, TagAttributes } from '../../../model/change.ts';
import { CATALOG_NAMES } from '../../../model/change.ts';
import { SourceError } from '../../../model/errors.ts';
import { scrub } from '../../../model/secrets.ts';
import type { HttpReader } from '../../http/reader.ts';
import { route } from '../../http/service.ts';
import { writerFor } from '../../http/writer.ts';
import { type CatalogFeature, DEFINITION_PATHS, entityPath } from '../catalog.ts';

const CONTACT_FIELDS = ['teamOwner', 'contactEmail'];
const FIELDS: Record<CatalogEntity['type'], { required: string[]; optional: string[] }> = {
  kafka_topic: { required: ['decommissionDate'], optional: CONTACT_FIELDS },
  sr_subject_version: {
    required: ['decommissionDate', 'subject', 'version'],
    optional: ['schemaId', 'candidateReason', ...CONTACT_FIELDS],
  },
};

const itemReplies = z.array(
  z.object({ error: z.object({ error_code: z.number().nullish(), message: z.string().nullish() }).nullish() }),
);

export interface Binding {
  entity: CatalogEntity;
  attributes?: TagAttributes;
}

export function nameOf(type: CatalogEntity['type'], feature: CatalogFeature): string {
  return CATALOG_NAMES[type][feature === 'tags' ? 'tag' : 'metadata'];
}

/** A bulk write answers 200 even when items fail, so each item's own error is given, in order. */
async function writeInBulk(
  catalog: HttpReader,
  method: 'POST' | 'PUT',
  path: string,
  items: object[],
): Promise<(SourceError | undefined)[]> {
  const replies = await writerFor(catalog).sendAndRead(method, path, { json: items, schema: itemReplies, patience: 2 });
  if (replies.length !== items.length) {
    const problem = `The Stream Catalog answered for ${replies.length} of ${items.length} items.`;
    throw new SourceError('failed', problem, 'Run the command again.', { outcomeUnknown: true });
  }
  return replies.map(({ error }) => {
    if (!error) return undefined;
    const problem = scrub(`The Stream Catalog refused it: ${error.message?.replace(/\.$/, '') ?? 'no reason given'}.`);
    const nextStep = 'The catalog can trail the cluster by minutes, and may not know a topic that has no schema.';
    return new SourceError('failed', problem, nextStep, { code: error.error_code ?? undefined });
  });
}

export async function createDefinition(
  catalog: HttpReader,
  type: CatalogEntity['type'],
  feature: CatalogFeature,
): Promise<void> {
  const { required, optional } = FIELDS[type];
  const attributeDefs = [...required, ...optional].map((name) => ({
    name,
    typeName: 'string',
    isOptional: optional.includes(name),
    options: { applicableEntityTypes: '["cf_entity"]', maxStrLength: '5000' },
  }));
  const definition = {
    name: nameOf(type, feature),
    description: 'Marks what is scheduled for deletion.',
    ...(feature === 'tags' ? { entityTypes: ['cf_entity'] } : { attributeDefs }),
  };
  const [problem] = await writeInBulk(catalog, 'POST', DEFINITION_PATHS[feature], [definition]);
  if (problem) throw problem;
}

/** POST creates and PUT updates. Neither does the other's job. */
export function bindInBulk(
  catalog: HttpReader,
  method: 'POST' | 'PUT',
  feature: CatalogFeature,
  bindings: Binding[],
): Promise<(SourceError | undefined)[]> {
  const items = bindings.map(({ entity: { type, qualifiedName }, attributes }) => ({
    entityType: type,
    entityName: qualifiedName,
    typeName: nameOf(type, feature),
    attributes,
  }));
  return writeInBulk(catalog, method, `/catalog/v1/entity/${feature}`, items);
}

export function unbind(catalog: HttpReader, entity: CatalogEntity, feature: CatalogFeature): Promise<void> {
  return writerFor(catalog).send('DELETE', entityPath(entity, feature) + route`/${nameOf(entity.type, feature)}`);
}
