import { z } from 'zod';
import { ENVIRONMENT_ADMINS } from '../access.ts';
import { json, noContent, Refusal, type Reply } from '../http/reply.ts';
import { parseBody, type Service } from '../http/service.ts';
import { joinSubject, splitSubject } from '../state/registry.ts';
import { codedError } from './coded-error.ts';
import { onRegistry, type RegistryCall, type RegistryRoutes } from './registry/registry-call.ts';

const STEWARDS = [...ENVIRONMENT_ADMINS, 'DataSteward'];
const UNKNOWN_ENTITY = 4040009;
const ALREADY_EXISTS = 4090001;
const LARGEST_SEARCH = 500;

const Name = z.string().regex(/^[A-Za-z][\w ]*$/);
const TagDefinition = z.looseObject({ name: Name });
const MetadataDefinition = z.looseObject({
  name: Name,
  attributeDefs: z.array(
    z.looseObject({ name: Name, isOptional: z.boolean().optional(), options: z.record(z.string(), z.string()) }),
  ),
});
const Binding = z.object({
  entityType: z.string(),
  entityName: z.string(),
  typeName: z.string(),
  attributes: z.record(z.string(), z.unknown()).optional(),
});
type Binding = z.infer<typeof Binding>;

/** The long form of the qualified name, if the entity exists. */
function resolve({ environment, registry, quirks }: RegistryCall, type: string, name: string): string | undefined {
  const ownPrefix = `${registry.id}:`;
  const local = name.startsWith(ownPrefix) ? name.slice(ownPrefix.length) : name;
  const [scope = '', ...parts] = local.split(':');
  const rest = parts.join(':');
  if (type === 'kafka_topic') {
    const exists = environment.clusters.some(({ id, topics }) => id === scope && topics.has(rest));
    const indexed = !quirks.catalogNeedsSchema || registry.subjects.has(`${rest}-value`);
    return exists && indexed ? ownPrefix + local : undefined;
  }
  if (local === name) return undefined;
  if (type === 'sr_schema') return registry.withId(scope, Number(rest)).length > 0 ? name : undefined;
  const versions = registry.subjects.get(joinSubject(scope, parts.slice(0, -1).join(':')));
  const exists = versions?.some(({ version, deleted }) => !deleted && String(version) === parts.at(-1));
  return type === 'sr_subject_version' && exists ? name : undefined;
}

function entityKey(call: RegistryCall, type: string, name: string): string {
  const resolved = resolve(call, type, name);
  if (!resolved)
    throw call.refuse(UNKNOWN_ENTITY, `Instance ${type} with unique attribute {qualifiedName=${name}} does not exist`);
  return `${type} ${resolved}`;
}

function authorise(call: RegistryCall, feature: 'tags' | 'metadata', write: boolean): void {
  const roles = write ? STEWARDS : [...STEWARDS, 'DataDiscovery', 'DeveloperRead', 'Operator'];
  if (!call.caller.has(roles, call.registry.crn)) throw call.refuse(403, 'User is denied operation on the catalog');
  if (feature === 'metadata' && call.environment.governance !== 'ADVANCED') {
    throw call.refuse(403, 'Business metadata needs the Advanced governance package');
  }
}

/** A bulk write answers 200 even when items fail: each failure is inside its own item. */
function bulk<Item extends object>(call: RegistryCall, items: Item[], apply: (item: Item) => void): Reply {
  if (items.length > call.quirks.largestCatalogBatch) throw call.refuse(413, 'The batch holds too many items');
  return json(
    items.map((item) => {
      try {
        apply(item);
        return item;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { ...item, error: JSON.parse([...error.reply.chunks].join('')) };
      }
    }),
  );
}

/** POST creates and PUT updates. Neither does the other's job. */
function checkPresence(call: RegistryCall, creating: boolean, present: boolean, name: string): void {
  if (creating && present) throw call.refuse(ALREADY_EXISTS, `${name} already exists`);
  if (!creating && !present) throw call.refuse(404, `${name} was not found`);
}

function define<Definition extends { name: string }>(
  call: RegistryCall,
  creating: boolean,
  definitions: Map<string, Definition>,
  shape: z.ZodType<Definition>,
): Reply {
  return bulk(call, parseBody(call, z.array(shape)), (definition) => {
    checkPresence(call, creating, definitions.has(definition.name), definition.name);
    definitions.set(definition.name, definition);
  });
}

function definitionOf<Definition>(call: RegistryCall, definitions: Map<string, Definition>, name: string): Definition {
  const definition = definitions.get(name);
  if (!definition) throw call.refuse(4040001, `Given typename ${name} was invalid`);
  return definition;
}

function bind(call: RegistryCall, apply: (binding: Binding, key: string) => void): Reply {
  const bindings = parseBody(call, z.array(Binding));
  const keyOf = ({ entityType, entityName }: Binding): string => entityKey(call, entityType, entityName);
  if (call.quirks.unknownEntity === 'fails-batch') bindings.forEach(keyOf);
  return bulk(call, bindings, (binding) => apply(binding, keyOf(binding)));
}

function bindTags(call: RegistryCall, creating: boolean): Reply {
  const { tags, tagDefinitions } = call.registry.catalog;
  return bind(call, ({ typeName }, key) => {
    definitionOf(call, tagDefinitions, typeName);
    const present = tags.get(key) ?? new Set();
    checkPresence(call, creating, present.has(typeName), typeName);
    tags.set(key, present.add(typeName));
  });
}

function bindMetadata(call: RegistryCall, creating: boolean): Reply {
  const { metadata, metadataDefinitions } = call.registry.catalog;
  return bind(call, ({ typeName, attributes = {} }, key) => {
    const known = definitionOf(call, metadataDefinitions, typeName).attributeDefs.map(({ name }) => name);
    const unknown = Object.keys(attributes).find((name) => !known.includes(name));
    if (unknown) throw call.refuse(400, `Attribute ${unknown} is not defined in ${typeName}`);
    const present = metadata.get(key) ?? new Map<string, Record<string, unknown>>();
    checkPresence(call, creating, present.has(typeName), typeName);
    metadata.set(key, present.set(typeName, { ...present.get(typeName), ...attributes }));
  });
}

function namedEntity(call: RegistryCall): { key: string; entityType: string; entityName: string } {
  const entityType = call.param('typeName');
  const key = entityKey(call, entityType, call.param('qualifiedName'));
  return { key, entityType, entityName: key.slice(entityType.length + 1) };
}

function unbind(call: RegistryCall, bound: Map<string, Set<string> | Map<string, unknown>>): Reply {
  const { key } = namedEntity(call);
  if (!bound.get(key)?.delete(call.param('name')))
    throw call.refuse(404, `${call.param('name')} is not on this entity`);
  if (bound.get(key)?.size === 0) bound.delete(key);
  return noContent();
}

/** Every topic and subject version, as the keys of the tag map spell them. */
function everyEntityKey({ environment, registry }: RegistryCall): string[] {
  const topics = environment.clusters.flatMap(({ id, topics }) =>
    [...topics.keys()].map((name) => `kafka_topic ${registry.id}:${id}:${name}`),
  );
  const versions = registry.versions().map(({ subject, version }) => {
    const { context, name } = splitSubject(subject);
    return `sr_subject_version ${registry.id}:${context}:${name}:${version}`;
  });
  return [...topics, ...versions];
}

function search(call: RegistryCall): Reply {
  const { query } = call;
  const types = [...query.getAll('type'), ...query.getAll('types')];
  const wanted = query.getAll('tag');
  const limit = Number(query.get('limit') ?? 100);
  if (limit > LARGEST_SEARCH) throw call.refuse(400, `limit must be at most ${LARGEST_SEARCH}`);
  const tagged = call.registry.catalog.tags;
  const found = (wanted.length > 0 ? [...tagged.keys()] : everyEntityKey(call)).flatMap((key) => {
    const tags = tagged.get(key) ?? new Set();
    const [, typeName = '', qualifiedName = ''] = /^(\S+) (.*)$/s.exec(key) ?? [];
    if ((types.length > 0 && !types.includes(typeName)) || !resolve(call, typeName, qualifiedName)) return [];
    if (wanted.length > 0 && !wanted.some((tag) => tags.has(tag))) return [];
    const owner = query.getAll('attr').includes('owner') ? call.registry.catalog.owners.get(key) : undefined;
    const attributes = { name: qualifiedName.split(':')[2], qualifiedName, owner };
    return { typeName, status: 'ACTIVE', attributes, classificationNames: [...tags] };
  });
  const entities = found.slice(Number(query.get('offset'))).slice(0, limit);
  return json({ types, entities: entities.length > 0 ? entities : undefined });
}

const ENTITY = '/entity/type/{typeName}/name/{qualifiedName}';

const TAG_ROUTES: RegistryRoutes = {
  'GET /types/tagdefs': ({ registry }) => json([...registry.catalog.tagDefinitions.values()]),
  'GET /types/tagdefs/{name}': (call) =>
    json(definitionOf(call, call.registry.catalog.tagDefinitions, call.param('name'))),
  'POST /types/tagdefs': (call) => define(call, true, call.registry.catalog.tagDefinitions, TagDefinition),
  'PUT /types/tagdefs': (call) => define(call, false, call.registry.catalog.tagDefinitions, TagDefinition),
  'POST /entity/tags': (call) => bindTags(call, true),
  'PUT /entity/tags': (call) => bindTags(call, false),
  [`GET ${ENTITY}/tags`]: (call) => {
    const { key, ...entity } = namedEntity(call);
    const tags = [...(call.registry.catalog.tags.get(key) ?? [])];
    return json(tags.map((typeName) => ({ typeName, entityStatus: 'ACTIVE', ...entity })));
  },
  [`DELETE ${ENTITY}/tags/{name}`]: (call) => unbind(call, call.registry.catalog.tags),
  'GET /search/basic': search,
};

const METADATA_ROUTES: RegistryRoutes = {
  'GET /types/businessmetadatadefs': ({ registry }) => json([...registry.catalog.metadataDefinitions.values()]),
  'GET /types/businessmetadatadefs/{name}': (call) =>
    json(definitionOf(call, call.registry.catalog.metadataDefinitions, call.param('name'))),
  'POST /types/businessmetadatadefs': (call) =>
    define(call, true, call.registry.catalog.metadataDefinitions, MetadataDefinition),
  'PUT /types/businessmetadatadefs': (call) =>
    define(call, false, call.registry.catalog.metadataDefinitions, MetadataDefinition),
  'POST /entity/businessmetadata': (call) => bindMetadata(call, true),
  'PUT /entity/businessmetadata': (call) => bindMetadata(call, false),
  [`GET ${ENTITY}/businessmetadata`]: (call) => {
    const { key, ...entity } = namedEntity(call);
    const bound = [...(call.registry.catalog.metadata.get(key) ?? [])];
    return json(bound.map(([typeName, attributes]) => ({ typeName, attributes, ...entity })));
  },
  [`DELETE ${ENTITY}/businessmetadata/{name}`]: (call) => unbind(call, call.registry.catalog.metadata),
};

function guarded(feature: 'tags' | 'metadata', routes: RegistryRoutes): RegistryRoutes {
  return Object.fromEntries(
    Object.entries(routes).map(([route, handler]) => [
      route.replace(' ', ' /catalog/v1'),
      (call: RegistryCall) => {
        authorise(call, feature, !route.startsWith('GET'));
        return handler(call);
      },
    ]),
  );
}

export const catalog: Service = {
  name: 'catalog',
  host: 'registry',
  error: codedError,
  routes: onRegistry({ ...guarded('tags', TAG_ROUTES), ...guarded('metadata', METADATA_ROUTES) }),
};
