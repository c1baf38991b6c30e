import { addTo } from '../model/collections.ts';
import {
  type Block,
  type Body,
  type Expression,
  encloses,
  type Item,
  itemsOf,
  partsOf,
  type Reference,
  type Span,
  textOf,
} from '../model/syntax.ts';
import { GRANT_RESOURCES } from '../model/terraform.ts';
import { obstacleAt, type Planned, together } from './edits.ts';
import { evaluate } from './evaluate.ts';
import { type Instance, localAddressOf, type Module } from './modules.ts';
import type { TerraformRoot, TerraformTopic } from './terraform.ts';
import { itemsBehind, knownText } from './values.ts';

/** A reference to a resource or module, and where it stands. */
interface Use {
  block: Block;
  attribute: string;
  reference: Reference;
  /** Present where the reference is a whole item of the attribute's own list. */
  item: Item | undefined;
}

interface Index {
  /** By the address that they refer to, in the root module. */
  uses: Map<string, Use[]>;
  /** By the topic that they name outright. */
  grants: Map<string, Block[]>;
  /** By the written items that their `for_each` or `count` draws on. */
  repeaters: Map<Item, Block[]>;
}

/** The attributes, or blocks with an `id`, that say which cluster a resource is on. */
const CLUSTER_ATTRIBUTES = ['kafka_cluster', 'project', 'service_name', 'cluster_api_url'];

const indexes = new WeakMap<Module[], Index>();

export function isGrant({ keyword, labels }: Block): boolean {
  return keyword === 'resource' && GRANT_RESOURCES.has(labels[0] ?? '');
}

export function repeatersOf(root: TerraformRoot, item: Item): Block[] {
  return indexOf(root).repeaters.get(item) ?? [];
}

/** What else has to go for the rest to stay valid: the topic's grants, and its mentions in lists. */
export function dependantEdits(root: TerraformRoot, { instance, declaration }: TerraformTopic, own: Span): Planned {
  const { uses, grants, repeaters } = indexOf(root);
  const top = topInstanceOf(instance);
  const followers = new Set('within' in own ? repeaters.get(own as Item) : []);
  const removed = new Set<Block>();

  const isElsewhere = (block: Block): boolean => isGrant(block) && isOnAnotherCluster(block, instance);
  const remove = (block: Block): Planned => {
    if (removed.has(block)) return { edits: [] };
    removed.add(block);
    return together([
      { edits: [{ type: 'remove', span: block }] },
      ...(uses.get(localAddressOf(block)) ?? []).map(release),
    ]);
  };
  const release = ({ block, attribute, reference, item }: Use): Planned => {
    if (encloses(own, reference) || removed.has(block)) return { edits: [] };
    if (existsOnlyFor(block, attribute, reference) && !isElsewhere(block)) return remove(block);
    if (item && (attribute === 'depends_on' || block.keyword === 'module'))
      return { edits: [{ type: 'remove item', span: item }] };
    return obstacleAt(reference, `${localAddressOf(block)} refers to it, and may not work without it.`);
  };
  const concerns = ({ block, reference }: Use): boolean => {
    // An item that a module is given leaves the module's call in place.
    if (top.origin !== own) return top === instance || reference.steps.some((step) => keyOf(step) === instance.key);
    if (top.key === undefined) return true;
    const step = reference.steps[1];
    if (step === undefined) return false;
    return keyOf(step) === undefined ? !followers.has(block) : keyOf(step) === top.key;
  };
  return together([
    ...(grants.get(declaration.topic ?? '') ?? [])
      .filter((grant) => !isElsewhere(grant) && !mayBindElsewhere(grant, instance))
      .map(remove),
    ...(uses.get(localAddressOf(top.block)) ?? []).filter(concerns).map(release),
  ]);
}

/** A role binding has its cluster only in its CRN, which must refer to the very resource that the topic does. */
function mayBindElsewhere(grant: Block, topic: Instance): boolean {
  if (grant.labels[0] !== 'confluent_role_binding') return false;
  const resourceOf = (value: Expression | undefined): string | undefined =>
    value?.type === 'reference' ? [value.root, ...value.steps.slice(0, -1).map(keyOf)].join('.') : undefined;
  const id = topic.block.blocks.find(({ keyword }) => keyword === 'kafka_cluster')?.attributes.get('id');
  const cluster = topic.module.call ? undefined : resourceOf(id);
  const crn = grant.attributes.get('crn_pattern');
  return !cluster?.includes('.') || !crn || !partsOf(crn).some((part) => resourceOf(part) === cluster);
}

/** One root can manage several clusters, and a topic of the same name on another keeps its grants. */
function isOnAnotherCluster(grant: Block, topic: Instance): boolean {
  const top = topInstanceOf(topic);
  const addressOf = (value: Expression | undefined): string | undefined =>
    value?.type === 'reference' && typeof value.root === 'string'
      ? [value.root, ...value.steps.map(keyOf)].join('.')
      : undefined;
  const given = ({ attributes, blocks }: Block, name: string): Expression | undefined =>
    attributes.get(name) ?? blocks.find(({ keyword }) => keyword === name)?.attributes.get('id');
  const differs = (name: string): boolean => {
    const [its, own] = [given(grant, name), given(topic.block, name)];
    const values = [knownText(evaluate(its, top.module.scope)), knownText(evaluate(own, topic.scope))];
    const [one, other] = values.includes(undefined) && top === topic ? [addressOf(its), addressOf(own)] : values;
    return one !== undefined && other !== undefined && one !== other;
  };
  const providers =
    top === topic ? [given(top.block, 'provider')] : itemsOf(given(top.block, 'providers')).map(({ value }) => value);
  const provider = addressOf(given(grant, 'provider'));
  const hasSameProvider = providers.length === 0 ? provider === undefined : providers.map(addressOf).includes(provider);
  // A role binding is made through the organisation's provider, whichever one makes the topic.
  return CLUSTER_ATTRIBUTES.some(differs) || (!hasSameProvider && grant.labels[0] !== 'confluent_role_binding');
}

function keyOf(step: string | Expression): string | undefined {
  return typeof step === 'string' ? step : textOf(step);
}

function topInstanceOf(instance: Instance): Instance {
  return instance.module.call ? topInstanceOf(instance.module.call) : instance;
}

function existsOnlyFor(block: Block, attribute: string, reference: Reference): boolean {
  const value = block.attributes.get(attribute);
  if (block.keyword === 'moved' || block.keyword === 'import') return attribute === 'to';
  if (!isGrant(block) || attribute !== GRANT_RESOURCES.get(block.labels[0] ?? '') || !isExactTopicGrant(block))
    return false;
  if (reference.steps.some((step) => keyOf(step) === undefined)) return false;
  // A role binding's CRN ends in the topic.
  const [before, last, after] = value?.type === 'call' && value.name === '"' ? value.args.slice(-3) : [];
  return (
    value === reference || (last === reference && textOf(after) === '' && /^$|\/topic=$/.test(textOf(before) ?? '?'))
  );
}

/** A prefix covers other topics too, and a group may have the topic's name. */
function isExactTopicGrant({ attributes }: Block): boolean {
  const has = (name: string, wanted: string): boolean =>
    !attributes.has(name) || textOf(attributes.get(name))?.toLowerCase() === wanted;
  return (
    has('resource_type', 'topic') &&
    ['pattern_type', 'resource_pattern_type', 'resource_pattern_type_filter'].every((name) => has(name, 'literal'))
  );
}

function indexOf({ modules }: TerraformRoot): Index {
  const known = indexes.get(modules);
  if (known) return known;
  const index: Index = { uses: new Map(), grants: new Map(), repeaters: new Map() };
  for (const module of modules) {
    for (const block of module.blocks) {
      const repetition = block.attributes.get('for_each') ?? block.attributes.get('count');
      for (const item of repetition ? itemsBehind(evaluate(repetition, module.scope)) : [])
        addTo(index.repeaters, item, block);
      if (module.call) continue;
      for (const use of usesIn(block, block)) addTo(index.uses, `${use.reference.root}.${use.reference.steps[0]}`, use);
      const topic = repetition ? undefined : grantedTopicOf(block, module);
      if (topic !== undefined) addTo(index.grants, topic, block);
    }
  }
  indexes.set(modules, index);
  return index;
}

function grantedTopicOf(block: Block, { scope }: Module): string | undefined {
  if (!isGrant(block) || !isExactTopicGrant(block)) return undefined;
  const link = block.attributes.get(GRANT_RESOURCES.get(block.labels[0] ?? '') ?? '');
  if (block.labels[0] !== 'confluent_role_binding') return knownText(evaluate(link, scope));
  return /\/topic=([^/]+)$/.exec(
    textOf(link?.type === 'call' && link.name === '"' ? link.args.at(-1) : link) ?? '',
  )?.[1];
}

function usesIn(block: Block, body: Body): Use[] {
  const referencesIn = (expression: Expression): Reference[] => [
    ...(expression.type === 'reference' && typeof expression.root === 'string' ? [expression] : []),
    ...partsOf(expression).flatMap(referencesIn),
  ];
  return [
    ...[...body.attributes].flatMap(([attribute, value]) => {
      // What a `moved` block comes from is an address that no longer exists.
      if (block.keyword === 'moved' && attribute === 'from') return [];
      const items = new Map(value.type === 'list' ? value.items.map((item) => [item.value, item]) : []);
      return referencesIn(value).map((reference) => ({ block, attribute, reference, item: items.get(reference) }));
    }),
    ...body.blocks.flatMap((inner) => usesIn(block, inner)),
  ];
}
