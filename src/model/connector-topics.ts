import { type Connector, capturesChanges } from './connector.ts';
import { endsOf, quoteRegex, type TopicIndex } from './topic-index.ts';

const TOPIC_KEY = /(^|[._-])topics?([._-](name|names|list|whitelist|allowlist|include\.list))?$|Topics?(Name)?$/;
const REGEX_KEY = /(^|\.)topics?\.(regex|pattern)(\.list)?$/;
const PREFIX_KEY = /(^|\.)topics?[._](heartbeat\.)?prefix$|^database\.server\.name$/;
/** A router's target, in which `$1` or `${topic}` stands for a part of another name. */
const ROUTE_KEY = /^transforms\..*\.replacement$|(^|\.)topic\.((re)?name\.)?(format|template|expression|pattern)$/;
/** Pairs such as `orders:ORDERS`, with the topic on either side, and KCQL. */
const MAPPING_KEY = /topics?2\w+[._]?map$|topics?[._](\w+[._])*map(ping)?s?$|\.kcql$/i;
const TABLES_KEY = /^(table|collection)\.(whitelist|include\.list)$|^tables$/;
const PLACEHOLDER = /\$\{[^{}]*\}|\$\d+/;

/** The topics that a connector's config names, each with the key that names it. */
export function connectorTopics(connector: Connector, topics: TopicIndex): Map<string, string> {
  const named = new Map<string, string>();
  for (const [key, value] of connector.config) {
    if (value.trim() === '') continue;
    for (const topic of topicsNamedBy(key, value.trim(), connector, topics)) {
      if (!named.has(topic)) named.set(topic, key);
    }
  }
  // Confluent names dead-letter, reporter and history topics after the id: `dlq-lcc-abc123`.
  for (const topic of connector.id === undefined ? [] : topics.namedAfterConnector(connector.id)) {
    if (!named.has(topic)) named.set(topic, 'its id');
  }
  return named;
}

function topicsNamedBy(key: string, value: string, connector: Connector, topics: TopicIndex): string[] {
  const items = (): string[] => value.split(',').map((item) => item.trim());
  if (key === 'topics' && /Mirror\w+Connector$/.test(connector.config.get('connector.class') ?? '')) {
    // MirrorMaker lists patterns, and puts the source's alias before each copy unless told otherwise.
    const alias = quoteRegex(connector.config.get('source.cluster.alias') ?? 'source');
    return items().flatMap((pattern) => topics.matching(`(?:${alias}.)?(?:${pattern})`));
  }
  // Storage sources pair each topic with a pattern of files: `orders:.*\.json`.
  if (key === 'topic.regex.list' && /^[\w.-]+:/.test(value)) {
    return items()
      .map((item) => item.replace(/:.*/, ''))
      .filter((topic) => topics.has(topic));
  }
  if (REGEX_KEY.test(key)) return (key.endsWith('.list') ? items() : [value]).flatMap((one) => topics.matching(one));
  if (PREFIX_KEY.test(key)) return withPrefix(value, connector, topics);
  if (TOPIC_KEY.test(key)) return items().flatMap((name) => fromTemplate(name, connector, topics));
  if (MAPPING_KEY.test(key)) return value.split(/[^\w.-]+/).filter((word) => topics.has(word));
  // A sink's router names tables and indexes, not topics.
  if (connector.type === 'sink') return [];
  if (ROUTE_KEY.test(key)) return fromTemplate(value, connector, topics);
  return TABLES_KEY.test(key)
    ? namedAfterTables(items(), connector, topics)
    : namedByDefault(key, value, connector, topics);
}

/** A topic has the bare name of its table where there is no prefix, or where a router may take the prefix off. */
function namedAfterTables(tables: string[], { config }: Connector, topics: TopicIndex): string[] {
  if (config.get('topic.prefix') && ![...config.keys()].some((key) => ROUTE_KEY.test(key))) return [];
  return tables.flatMap((table) => endsOf(table.replaceAll('\\', ''))).filter((name) => topics.has(name));
}

/** Debezium's outbox router and MongoDB's source choose names that no key spells out. */
function namedByDefault(key: string, value: string, { config }: Connector, topics: TopicIndex): string[] {
  if (key.startsWith('transforms.') && value.endsWith('EventRouter')) return topics.startingWith('outbox.event.');
  const isMongo = key === 'database' && /mongo/i.test(config.get('connector.class') ?? '');
  return isMongo && !config.get('topic.prefix') ? topics.startingWith(`${value}.`) : [];
}

/** Debezium puts a delimiter after its prefix, and other connectors put nothing. */
function withPrefix(prefix: string, connector: Connector, topics: TopicIndex): string[] {
  if (!capturesChanges(connector) || /[._-]$/.test(prefix)) return topics.startingWith(prefix);
  const delimiter = connector.config.get('topic.delimiter') || '.';
  const ownTopics = [prefix, `__debezium-heartbeat.${prefix}`].filter((topic) => topics.has(topic));
  return ownTopics.concat(topics.startingWith(prefix + delimiter));
}

function fromTemplate(template: string, connector: Connector, topics: TopicIndex): string[] {
  const name = template.replace(/\$\{(connector|logicalClusterId)\}/g, () => connector.id ?? connector.name);
  const fixedParts = name.split(PLACEHOLDER);
  if (fixedParts.length === 1) return topics.has(name) ? [name] : [];
  // With nothing fixed but punctuation it would match every topic, and so names none.
  return /[a-z\d]/i.test(fixedParts.join('')) ? topics.matching(fixedParts.map(quoteRegex).join('.*')) : [];
}
