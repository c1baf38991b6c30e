import { type Connector, capturesChanges } from './connector.ts';
import { ANY, entriesMatching, isVague, itemsOf, type Output, PROVIDED_VALUE } from './connector-use/config.ts';
import {
  filledIn,
  listedTables,
  MAPPING_KEY,
  outputsOf,
  PREFIX_KEY,
  TABLES_KEY,
  TOPIC_KEY,
} from './connector-use/outputs.ts';
import { throughRouters } from './connector-use/routers.ts';
import { defaultTopicsOf } from './connector-use/side-topics.ts';
import { copiesOf, isMirrorMaker, mirrorBookkeeping, mirrorFlowOf } from './mirror-flow.ts';
import { endsOf, quoteRegex, type TopicIndex } from './topic-index.ts';

const REGEX_KEY = /(^|\.)topics?\.(regex|pattern)(\.list)?$/;
const SIDE_TEMPLATE_KEY = /^(?!transforms\.).*topic\.name\.template$/;

/** Topics, with the key that leads to them. Connectors that ask the index the same question share one array. */
export interface TopicsOfKey {
  key: string;
  topics: string[];
}

export interface ConnectorUse {
  /** The topics that it uses. */
  sure: TopicsOfKey[];
  /** Those that it may use, since this key does not spell out their names. */
  possible: TopicsOfKey[];
}

/** What a connector's config says about the topics of the cluster that it runs on. */
export function connectorUse(connector: Connector, index: TopicIndex): ConnectorUse {
  const { config, id, type } = connector;
  const lookUp = ({ key, name }: Output): TopicsOfKey => ({ key, topics: topicsCalled(name, index) });
  // Confluent names dead-letter, reporter and history topics after the id: `dlq-lcc-abc123`.
  const own = [
    { key: 'its id', topics: id === undefined ? [] : index.namedAfterConnector(id) },
    ...defaultTopicsOf(connector).map(lookUp),
    ...mirrorBookkeeping(config).map((name) => lookUp({ key: 'the defaults of its class', name })),
  ];
  const flow = mirrorFlowOf(config);
  if (flow || isMirrorMaker(config)) {
    const copies = flow ? copiesOf(flow, index).map((topics) => ({ key: flow.key, topics })) : [];
    // Its other keys name the source cluster's topics, and a router can rename the copies.
    const routed = throughRouters([{ key: '', name: `${flow?.around?.[0] ?? ''}${ANY}` }], config).final;
    const renamed = routed.filter(({ key }) => flow && key !== '');
    return sorted(renamed, [...copies, ...own], lookUp);
  }

  const spelled = [...config].flatMap(([key, value]) => spelledOut(key, value.trim(), connector, index));
  const provided = entriesMatching(config, /^topics(\.regex)?$|deadletterqueue\.topic\.name$/)
    .filter(([, value]) => PROVIDED_VALUE.test(value))
    .map(([key]) => ({ key, name: ANY }));
  if (type === 'sink' || config.size === 0 || (type === 'unknown' && config.has('topics.regex'))) {
    return sorted(provided, [...spelled, ...own], lookUp);
  }
  const { earlier, final } = throughRouters(outputsOf(connector), config);
  const outputs = [...final, ...earlier.filter(({ name }) => !isVague(name)), ...provided];
  const tables = final.some(({ name }) => isVague(name)) ? namedAfterTables(connector, index) : [];
  return sorted(outputs, [...spelled, ...tables, ...own], lookUp);
}

function sorted(outputs: Output[], known: TopicsOfKey[], lookUp: (output: Output) => TopicsOfKey): ConnectorUse {
  const exact = outputs.filter(({ name }) => !isVague(name)).map(lookUp);
  const found = ({ topics }: TopicsOfKey): boolean => topics.length > 0;
  return {
    sure: [...known, ...exact].filter(found),
    possible: outputs
      .filter(({ name }) => isVague(name))
      .map(lookUp)
      .filter(found),
  };
}

/** The topics that a connector uses, each with the key that names it. */
export function connectorTopics(connector: Connector, index: TopicIndex): Map<string, string> {
  const named = new Map<string, string>();
  for (const { key, topics } of connectorUse(connector, index).sure) {
    for (const topic of topics) if (!named.has(topic)) named.set(topic, key);
  }
  return named;
}

/** Every existing topic whose name stands in a value, whatever the key means. */
export function mentionedTopics({ config }: Connector, index: TopicIndex): TopicsOfKey[] {
  return [...config]
    .map(([key, value]) => ({ key, topics: wordsAmong(value, index) }))
    .filter(({ topics }) => topics.length > 0);
}

function wordsAmong(text: string, index: TopicIndex): string[] {
  return (text.replaceAll('\\.', '.').match(/[\w.-]+/g) ?? []).filter((word) => index.has(word));
}

/** Connectors replace the characters that a topic's name may not have. */
function topicsCalled(name: string, index: TopicIndex): string[] {
  const parts = name.replace(/[^\w.-]/g, '_').split(ANY);
  const [start = ''] = parts;
  if (parts.length === 1) return index.has(start) ? [start] : [];
  if (parts.slice(1).join('') === '') return index.startingWith(start);
  return index.matching(parts.map(quoteRegex).join('.*'));
}

function spelledOut(key: string, value: string, connector: Connector, index: TopicIndex): TopicsOfKey[] {
  const lists = value === '' ? [] : listsNamedBy(key, value, connector, index);
  return lists.map((topics) => ({ key, topics }));
}

function listsNamedBy(key: string, value: string, connector: Connector, index: TopicIndex): string[][] {
  // Storage sources pair each topic with a pattern of files: `orders:.*\.json`.
  if (key === 'topic.regex.list' && /^[\w.-]+:/.test(value)) {
    return itemsOf(value).map((item) => topicsCalled(item.replace(/:.*/, ''), index));
  }
  if (REGEX_KEY.test(key)) {
    if (key.startsWith('transforms.') || PROVIDED_VALUE.test(value)) return [];
    return (key.endsWith('.list') ? itemsOf(value) : [value]).map((pattern) => index.matching(pattern));
  }
  if (PREFIX_KEY.test(key) || key === 'topic.heartbeat.prefix') {
    // Debezium puts a delimiter after its prefix, and other connectors put nothing.
    const isDelimited = capturesChanges(connector) && !/[._-]$/.test(value);
    return [topicsCalled(value + (isDelimited ? connector.config.get('topic.delimiter') || '.' : '') + ANY, index)];
  }
  if (TOPIC_KEY.test(key) || SIDE_TEMPLATE_KEY.test(key)) {
    const names = itemsOf(value).flatMap((template) => filledIn(template, connector));
    return names.filter((name) => !isVague(name)).map((name) => topicsCalled(name, index));
  }
  return MAPPING_KEY.test(key) ? [wordsAmong(value, index)] : [];
}

/** Where nothing else gives the names, a topic that is called as a captured table is taken for that table's. */
function namedAfterTables({ config }: Connector, index: TopicIndex): TopicsOfKey[] {
  return entriesMatching(config, TABLES_KEY).map(([key, value]) => {
    const tables = listedTables(new Map([[key, value]]));
    if (tables) return { key, topics: tables.flatMap((table) => endsOf(table)).filter((name) => index.has(name)) };
    const patterns = itemsOf(value.replaceAll('#', '_')).filter((pattern) => /[a-z]{2}/i.test(pattern));
    return { key, topics: patterns.flatMap((pattern) => index.surelyMatching(pattern)) };
  });
}
